export interface Gpu {
  f16: boolean;
  /** The CPU stands in for it. */
  emulated: boolean;
  limits: Partial<GPUSupportedLimits>;
}

export async function findGpu(): Promise<Gpu | undefined> {
  const adapter = await globalThis.navigator?.gpu?.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) return undefined;
  const { features, info, limits = {} } = adapter;
  return { f16: features.has("shader-f16"), emulated: info?.isFallbackAdapter === true, limits };
}
