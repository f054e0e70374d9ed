declare module "virtual:node-libraries" {
  /** CommonJS source by name, from build/sandbox/node-libraries.ts. Text, so that each process gets its own copy. */
  const sources: Record<string, string>;
  export default sources;
}
