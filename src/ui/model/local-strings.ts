import { defineStrings } from "../context.ts";

export const useStrings = defineStrings(
  {
    checking: "Checking this device…",
    none: "This browser cannot run a model itself. Use a provider or a server instead.",
    noGpu: "This browser has no usable WebGPU, so models run on the processor, slowly.",
    recommended: "Recommended",
    downloaded: "Downloaded",
    /** By a model's label. The English hints come with the list. */
    hints: {} as Record<string, string>,
    needsMemory: (size: string) => `Needs about ${size} of memory.`,
    download: (size: string): string => (size ? `Download about ${size} and use` : "Download and use"),
    another: "Another model",
    anotherLabel: "A GGUF file’s URL, or a WebLLM id",
    add: "Look it up",
    pick: "Open a GGUF file",
    anotherHint:
      "You will see the size before anything is downloaded. A GGUF file can also be dropped on the page.",
    check: "Check this device",
    checked: (seconds: string, speed?: string) =>
      `First token after ${seconds} s${speed ? `, then ${speed} tokens a second` : ""}.`,
    toolOk: "It made a correct tool call.",
    toolWrong: "Its tool call was wrong, so it will struggle with skills.",
    repair: (size: string): string => (size ? `Download again (about ${size})` : "Download again"),
    deleteWarning: "Its files will be deleted from this device. You can download it again.",
  },
  {
    checking: "正在检测这台设备…",
    none: "这个浏览器无法直接运行模型，请改用服务商或服务器。",
    noGpu: "这个浏览器没有可用的 WebGPU，模型只能在 CPU 上运行，速度较慢。",
    recommended: "推荐",
    downloaded: "已下载",
    hints: {
      "Qwen3 0.6B": "适合内存较小的设备，但常会选错工具。",
      "Qwen3 0.6B (GGUF)": "不需要 WebGPU，但没有时会比较慢。",
      "Qwen3 1.7B": "适合只需一个脚本的任务。",
      "Qwen3 4B": "适合较难的任务，速度较慢。",
    },
    needsMemory: (size) => `约需 ${size} 内存。`,
    download: (size) => (size ? `下载（约 ${size}）并使用` : "下载并使用"),
    another: "其他模型",
    anotherLabel: "GGUF 文件的网址，或 WebLLM 模型 ID",
    add: "查找",
    pick: "打开 GGUF 文件",
    anotherHint: "下载前会先显示大小。也可以把 GGUF 文件直接拖到页面上。",
    check: "测试这台设备",
    checked: (seconds, speed) =>
      `首个 token 用时 ${seconds} 秒${speed ? `，之后每秒 ${speed} 个 token` : ""}。`,
    toolOk: "它正确完成了一次工具调用。",
    toolWrong: "它的工具调用有误，使用技能时会比较吃力。",
    repair: (size) => (size ? `重新下载（约 ${size}）` : "重新下载"),
    deleteWarning: "模型文件将从这台设备上删除，之后可以重新下载。",
  },
);
