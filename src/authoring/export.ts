import { writeZip } from "../files/archives/write-zip.ts";

/** Clients expect one folder of the skill's name. A `.skill` file is such a zip under another ending. */
export async function exportSkill(
  name: string,
  files: ReadonlyMap<string, Blob>,
  format: "zip" | "skill" = "zip",
): Promise<File> {
  const entries = [...files].map(
    async ([path, blob]) => [`${name}/${path}`, blob, (await blob.slice(0, 2).text()) === "#!"] as const,
  );
  const zip = await writeZip(await Promise.all(entries));
  // A browser would add ".zip" to a download of that type.
  return new File([zip], `${name}.${format}`, {
    type: format === "zip" ? zip.type : "application/octet-stream",
  });
}
