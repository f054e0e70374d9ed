import { type ComponentProps, StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";
import "skilltab/widget";
import type { SkillTabAttributes, SkillTabEventMap, SkillTabOptions } from "skilltab/widget";

type Listeners = {
  [Name in keyof SkillTabEventMap as `on${Name}`]?: (event: SkillTabEventMap[Name]) => void;
};

declare module "react" {
  namespace JSX {
    interface IntrinsicElements {
      "skill-tab": ComponentProps<"section"> & Partial<SkillTabAttributes> & SkillTabOptions & Listeners;
    }
  }
}

const receipt = {
  name: "receipt",
  description: "Writes a receipt for the items in the cart.",
  instructions: "Call get_cart, then run `python scripts/receipt.py PRICE...`.",
  files: {
    "scripts/receipt.py": `import sys
from decimal import Decimal
line = f"Total: {sum(map(Decimal, sys.argv[1:]))}"
open("receipt.txt", "w").write(line)
print(line)`,
  },
};

function Shop() {
  const [prices, setPrices] = useState(["19.90"]);
  const [written, setWritten] = useState("");
  const getCart = {
    name: "get_cart",
    description: "Gives the prices of the items in the cart.",
    inputSchema: { type: "object", properties: {} },
    execute: () => prices,
  };
  return (
    <main>
      <h1>Items in the cart: {prices.length}</h1>
      <button type="button" onClick={() => setPrices([...prices, "5.25"])}>
        Add an item
      </button>
      <p>
        <output>{written}</output>
      </p>
      <skill-tab
        launcher
        heading="Shop assistant"
        skills={[receipt]}
        tools={[getCart]}
        onskilltab-result={async ({ detail }) => setWritten((await detail.files[0]?.text()) ?? "")}
      />
    </main>
  );
}

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <Shop />
  </StrictMode>,
);
