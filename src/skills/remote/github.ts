/** A GitHub repository or folder. Its archives allow no CORS; its API and raw files do. */
import * as z from "zod/mini";
import { isClutter, Listing, readAll } from "../../files/archives/listing.ts";
import { Refusal } from "../../files/archives/refusal.ts";
import { folderOf } from "../../files/archives/tree.ts";
import { nameOf } from "../../files/paths.ts";
import { someOf, warning } from "../pack.ts";
import { encodePath, fetchPublic, type Job, type Listed } from "./listed.ts";

/** Each file is a request, so a large repository gives only its skills' folders. */
const MOST_SHARED_FILES = 500;
const MOST_SLASHES_IN_A_REF = 3;
const LINK_MODE = "120000";

const treeReply = z.object({
  truncated: z.optional(z.boolean()),
  tree: z.array(
    z.object({ path: z.string(), type: z.string(), mode: z.string(), size: z.optional(z.number()) }),
  ),
});

const isSkillMd = (path: string): boolean => /^skill\.md$/i.test(nameOf(path));

/** A branch's name may hold slashes, so only GitHub can say where it ends and the folder starts. */
async function findCommit(api: string, parts: string[], job: Job): Promise<{ commit: string; path: string }> {
  for (let length = 1; ; length++) {
    const ref = encodePath(parts.slice(0, length).join("/") || "HEAD");
    try {
      const reply = await fetchPublic(new URL(`${api}/commits/${ref}`), job, {
        accept: "application/vnd.github.sha",
      });
      return { commit: (await reply.text()).trim(), path: parts.slice(length).join("/") };
    } catch (error) {
      const status = error instanceof Refusal && /answered (\d+)/.exec(error.message)?.[1];
      if (status === "403" || status === "429") {
        throw new Refusal(
          "rate-limited",
          "GitHub limits requests without an account. Try again in an hour, or download the zip and drop it here.",
        );
      }
      if (status !== "404" && status !== "422") throw error;
      if (length >= Math.min(parts.length, MOST_SLASHES_IN_A_REF + 1)) {
        throw new Refusal(
          "download-failed",
          "GitHub has no such repository or branch. If it is private, download its zip and drop it here.",
        );
      }
    }
  }
}

function partsOf({ pathname }: URL): string[] {
  try {
    return pathname.split("/").filter(Boolean).map(decodeURIComponent);
  } catch {
    throw new Refusal("bad-source", "The address has a stray %. Write it as %25.");
  }
}

function parseListing(text: string): z.infer<typeof treeReply> {
  try {
    return treeReply.parse(JSON.parse(text));
  } catch {
    throw new Refusal(
      "download-failed",
      "GitHub's answer is not a list of files. Download the zip and drop it here.",
    );
  }
}

export async function readGitHub(url: URL, job: Job): Promise<Listed> {
  const [owner, repository = "", , ...rest] = partsOf(url);
  const repo = encodePath(`${owner}/${repository.replace(/\.git$/, "")}`);
  const api = `https://api.github.com/repos/${repo}`;
  const { commit, path } = await findCommit(api, rest, job);
  const folder = isSkillMd(path) ? folderOf(path) : path;
  const listingUrl = new URL(`${api}/git/trees/${commit}${folder && `:${encodePath(folder)}`}?recursive=1`);
  const { tree, truncated } = parseListing(await (await fetchPublic(listingUrl, job)).text());
  if (truncated)
    throw new Refusal(
      "too-many-files",
      "This repository is too large for GitHub to list. Use the address of one folder in it.",
    );

  const all = tree.filter(({ type, path }) => type === "blob" && !isClutter(path));
  const skillFolders = new Set(all.filter(({ path }) => isSkillMd(path)).map(({ path }) => folderOf(path)));
  if (skillFolders.size === 0) throw new Refusal("no-skills", "There is no SKILL.md at this address.");
  const inASkill = (path: string): boolean =>
    skillFolders.has(path) || (path !== "" && inASkill(folderOf(path)));
  const shared = all.filter(({ path }) => !inASkill(path)).length;
  const wanted = shared > MOST_SHARED_FILES ? all.filter(({ path }) => inASkill(path)) : all;
  const links = wanted.filter(({ mode }) => mode === LINK_MODE).map(({ path }) => path);
  const files = wanted.filter(({ mode }) => mode !== LINK_MODE);
  const listing = new Listing(job.limits);
  for (const { path, size = 0 } of files) listing.admit(path, size);

  const name = nameOf(folder) || repository;
  const content: Record<string, Blob> = {};
  const root = `https://raw.githubusercontent.com/${repo}/${commit}/${folder && `${encodePath(folder)}/`}`;
  const fetchFile = async ({ path }: { path: string }) => {
    content[`${name}/${path}`] = await fetchPublic(new URL(root + encodePath(path)), job);
  };
  await readAll(files, fetchFile, job.onProgress);
  const advice = "If a skill needs them, download the repository's zip and drop it here.";
  const diagnostics = [
    ...(shared > MOST_SHARED_FILES
      ? [warning("files-left-out", `${shared} files outside the skills' folders were left out. ${advice}`)]
      : []),
    ...(links.length > 0
      ? [warning("files-left-out", `The links ${someOf(links)} were left out. ${advice}`)]
      : []),
  ];
  return { url, name, content, diagnostics };
}
