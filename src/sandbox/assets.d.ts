declare module "virtual:sandbox-assets" {
  export const assetUrls: Record<
    "frame" | "worker" | "shell" | "node" | "jq" | "rg" | "stdlib" | "wasm",
    string
  >;
  export const frameHtml: string;
  /** Changes with anything that a memory snapshot depends on. */
  export const runtimeVersion: string;
}
