/** A GGUF chat model of about 130 kB, with seeded random weights and a token for each byte. It writes nonsense. */

const WIDTH = 32;
const ALIGNMENT = 32;
const CHAT_ML =
  "{% for m in messages %}<|im_start|>{{ m.role + '\n' + m.content }}<|im_end|>{{ '\n' }}{% endfor %}<|im_start|>{{ 'assistant\n' }}";
const TYPE = { u32: 4, i32: 5, f32: 6, bool: 7, string: 8, array: 9 };
const TOKEN = { unknown: 2, control: 3, byte: 6, normal: 1 };

const bytesOf = ({ buffer }: ArrayBufferView) => Buffer.from(buffer);
const u32 = (value: number) => bytesOf(Uint32Array.of(value));
const u64 = (value: number) => bytesOf(BigUint64Array.of(BigInt(value)));
const text = (value: string) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const field = (key: string, type: number, ...value: Buffer[]) =>
  Buffer.concat([text(key), u32(type), ...value]);
const list = (key: string, type: number, items: Buffer[]) =>
  field(key, TYPE.array, u32(type), u64(items.length), ...items);
const padded = (bytes: Buffer) => Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);

export function tinyGguf({ architecture = "llama", refusedWord = "" } = {}): Buffer {
  const refusal =
    refusedWord &&
    `{% if '${refusedWord}' in messages[-1].content %}{{ raise_exception('Not that.') }}{% endif %}`;
  // Only ASCII has likely tokens, so that what it writes is valid UTF-8.
  const letters = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index).replace(" ", "▁"));
  const tokens: [string, number][] = [
    ["<unk>", TOKEN.unknown],
    ["<|im_start|>", TOKEN.control],
    ["<|im_end|>", TOKEN.control],
    ...letters.map((letter): [string, number] => [letter, TOKEN.normal]),
    ...Array.from({ length: 256 }, (_, byte): [string, number] => [
      `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`,
      TOKEN.byte,
    ]),
  ];
  const counts = {
    context_length: 32_768,
    embedding_length: WIDTH,
    feed_forward_length: WIDTH,
    block_count: 1,
    "attention.head_count": 1,
  };
  const fields = [
    field("general.architecture", TYPE.string, text(architecture)),
    ...Object.entries(counts).map(([key, value]) => field(`llama.${key}`, TYPE.u32, u32(value))),
    field("llama.attention.layer_norm_rms_epsilon", TYPE.f32, bytesOf(Float32Array.of(1e-5))),
    field("tokenizer.ggml.model", TYPE.string, text("llama")),
    list(
      "tokenizer.ggml.tokens",
      TYPE.string,
      tokens.map(([token]) => text(token)),
    ),
    list(
      "tokenizer.ggml.token_type",
      TYPE.i32,
      tokens.map(([, type]) => u32(type)),
    ),
    field("tokenizer.ggml.add_bos_token", TYPE.bool, Buffer.of(0)),
    field("tokenizer.ggml.add_space_prefix", TYPE.bool, Buffer.of(0)),
    field("tokenizer.chat_template", TYPE.string, text(refusal + CHAT_ML)),
  ];

  let seed = 1;
  const random = () => {
    seed = (seed * 48_271) % 0x7fffffff;
    return seed / 0x7fffffff - 0.5;
  };
  const isLetter = (index: number) => tokens[Math.floor(index / WIDTH)]?.[1] === TOKEN.normal;
  const layer = (names: string[]) => names.map((name) => `blk.0.${name}`);
  const tensors = [
    { name: "token_embd", shape: [WIDTH, tokens.length], weight: random },
    {
      name: "output",
      shape: [WIDTH, tokens.length],
      weight: (index: number) => (isLetter(index) ? random() * 4 : 0),
    },
    ...["output_norm", ...layer(["attn_norm", "ffn_norm"])].map((name) => ({
      name,
      shape: [WIDTH],
      weight: () => 1,
    })),
    ...layer(["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"]).map((name) => ({
      name,
      shape: [WIDTH, WIDTH],
      weight: random,
    })),
  ];
  const data: Buffer[] = [];
  const index = tensors.map(({ name, shape, weight }) => {
    const offset = data.reduce((sum, { length }) => sum + length, 0);
    const length = shape.reduce((product, side) => product * side);
    data.push(padded(bytesOf(Float32Array.from({ length }, (_, at) => weight(at)))));
    return Buffer.concat([text(`${name}.weight`), u32(shape.length), ...shape.map(u64), u32(0), u64(offset)]);
  });
  const header = [Buffer.from("GGUF"), u32(3), u64(tensors.length), u64(fields.length), ...fields, ...index];
  return Buffer.concat([padded(Buffer.concat(header)), ...data]);
}
