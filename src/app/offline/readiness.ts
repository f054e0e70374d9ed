import type { LocalModel } from "../../index.ts";
import type { CachedFile, Part } from "./release.ts";

export interface Row {
  name: Part | "model";
  bytes: number;
  missingBytes: number;
  missingFiles: CachedFile[];
  isSaved: boolean;
}

const sizeOf = (files: CachedFile[]) => files.reduce((sum, { size }) => sum + size, 0);

/** What working offline takes. Of the engines, only the model's own counts. */
export function rowsOf(files: CachedFile[], model: LocalModel | undefined): Row[] {
  const parts: Part[] = ["app", "python", "skills", "packages", ...(model ? [model.config.provider] : [])];
  const rows = parts.flatMap((name): Row[] => {
    const own = files.filter(({ part }) => part === name);
    const missingFiles = own.filter(({ cached }) => !cached);
    const row = { name, bytes: sizeOf(own), missingBytes: sizeOf(missingFiles), missingFiles };
    return own.length > 0 ? [{ ...row, isSaved: missingFiles.length === 0 }] : [];
  });
  if (!model) return rows;
  const { downloadBytes: bytes, cached } = model;
  return [
    ...rows,
    { name: "model", bytes, missingBytes: cached ? 0 : bytes, missingFiles: [], isSaved: cached },
  ];
}
