import type { Diagnostic } from "../../index.ts";
import { Paged } from "../parts/paged.tsx";
import { useStrings } from "./strings.ts";

export function Diagnostics({ list }: { list: readonly Diagnostic[] }) {
  const s = useStrings();
  const errorsFirst = list.toSorted((a, b) => a.severity.localeCompare(b.severity));
  return (
    <Paged class="diagnostics" items={[...Map.groupBy(errorsFirst, ({ path }) => path ?? "")]} first={3}>
      {([path, found]) => (
        <li key={path}>
          {path && <code>{path}</code>}
          {found.map(({ severity, message }) => (
            <p key={message}>
              <span class={`badge ${severity}`}>{s.severities[severity]}</span> {message}
            </p>
          ))}
        </li>
      )}
    </Paged>
  );
}
