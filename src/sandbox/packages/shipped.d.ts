declare module "virtual:shipped-packages" {
  /** The list of wheels that ship with the site, in the form of Pyodide's lock file. */
  export const shippedUrl: string;
  /** The URL of a file that a list in `packages/` or its `folder` names. A bundler may have moved each one. */
  export function shippedFile(path: string, folder?: "npm/"): string;
  export const lockUrl: string;
  export const pyodideVersion: string;
}
