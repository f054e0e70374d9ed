import fc from "fast-check";

/** JSON Schemas as servers write them: of any draft, and not always valid. */
export const anySchema = fc.letrec((tie) => ({
  child: fc.oneof({ maxDepth: 2 }, fc.boolean(), tie("schema")),
  schema: fc.record(
    {
      type: fc.constantFrom(
        "object",
        "array",
        "string",
        "integer",
        "file",
        ["null", "object"],
        ["array", "string"],
      ),
      properties: fc.dictionary(fc.string({ unit: "binary", maxLength: 3 }), tie("child"), { maxKeys: 2 }),
      required: fc.oneof(fc.array(fc.string({ maxLength: 2 }), { maxLength: 2 }), fc.constant(true)),
      items: fc.oneof(tie("child"), fc.constant([{ type: "string" }])),
      additionalProperties: tie("child"),
      anyOf: fc.array(tie("child"), { maxLength: 2 }),
      allOf: fc.array(tie("child"), { maxLength: 1 }),
      enum: fc.array(fc.jsonValue({ maxDepth: 1 }), { maxLength: 2 }),
      format: fc.constant("uri"),
      $ref: fc.constantFrom("#", "#/items", "other.json"),
    },
    { requiredKeys: [] },
  ),
})).schema as fc.Arbitrary<object>;
