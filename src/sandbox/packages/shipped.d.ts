declare module "virtual:shipped-packages" {
  /** The list of wheels that ship with the site, in the form of Pyodide's lock file. */
  export const shippedUrl: string;
  export const lockUrl: string;
  export const pyodideVersion: string;
}
