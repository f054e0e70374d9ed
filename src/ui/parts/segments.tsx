import { useId } from "preact/hooks";

interface SegmentsProps<K extends string> {
  label: string;
  options: Record<K, string>;
  value: K;
  onChange(value: K): void;
}

/** Radio buttons, drawn as one switch. */
export function Segments<K extends string>({ label, options, value, onChange }: SegmentsProps<K>) {
  const name = useId();
  return (
    <div class="segments" role="radiogroup" aria-label={label}>
      {(Object.keys(options) as K[]).map((key) => (
        <label key={key}>
          <input type="radio" name={name} checked={key === value} onChange={() => onChange(key)} />
          {options[key]}
        </label>
      ))}
    </div>
  );
}
