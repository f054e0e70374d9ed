/** `emulated` means that the CPU stands in for it. */
export async function findGpu(): Promise<{ f16: boolean; emulated: boolean } | undefined> {
  const adapter = await globalThis.navigator?.gpu?.requestAdapter({ powerPreference: "high-performance" });
  return adapter
    ? { f16: adapter.features.has("shader-f16"), emulated: adapter.info?.isFallbackAdapter === true }
    : undefined;
}
