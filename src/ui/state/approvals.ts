import { signal } from "@preact/signals";
import type { Approval, ApprovalRequest, Approve } from "../../index.ts";

export interface PendingApproval {
  request: ApprovalRequest;
  answer(approval: Approval): void;
}

/** Requests that wait for the user, oldest first. */
export class Approvals {
  readonly pending = signal<PendingApproval[]>([]);
  /** What has been allowed since the page opened, once or always. */
  readonly allowed = signal<ApprovalRequest[]>([]);

  readonly ask: Approve = (request) =>
    new Promise((resolve) => {
      const entry: PendingApproval = {
        request,
        answer: (approval) => {
          this.pending.value = this.pending.value.filter((other) => other !== entry);
          if (approval !== "deny") this.allowed.value = [...this.allowed.value, request];
          resolve(approval);
        },
      };
      this.pending.value = [...this.pending.value, entry];
    });

  denyAll(): void {
    for (const entry of this.pending.value) entry.answer("deny");
  }
}
