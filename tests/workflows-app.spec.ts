import { test } from "./app-driver.ts";
import { expect } from "./support/fixtures.ts";

const SHOUT = {
  "shout.yaml": `name: shout
description: Shouts a text.
parameters: { text: string, loud: { type: boolean, default: true } }
returns: string`,
  "shout.js": "const execute = ({ text, loud }) => (loud ? text.toUpperCase() : [text]);",
};
const YAML = `name: mine
steps:
  - { skill: shout, input: { text: {{trigger.text}} }, output: loud }
  - { run: cat missing.txt, retry: { max_attempts: 2 } }
  - { tool: notify, input: { text: "Heard {{loud}}" } }`;

test("a workflow is checked, run, resumed, repeated, cancelled and saved", async ({ app, page }) => {
  await page.clock.install();
  await app.open();
  await app.drop(SHOUT);
  await expect(app.panel).toContainText("Shouts a text.");
  await app.inspect("shout", "Scripts");
  await page.getByLabel(/^text/).fill("hi");
  await page.getByLabel("loud").selectOption("false");
  await app.button("Run").click();
  await app.answered('The result of shout does not fit its "returns"');
  await app.button("Workflows").click();
  await app.button("New workflow").click();
  const yaml = page.getByRole("textbox", { name: "YAML" });
  const steps = page.getByRole("list", { name: "Steps" }).getByRole("listitem");
  const main = page.getByRole("main");
  await yaml.fill(YAML.replace("{{loud}}", "{{lound}}"));
  await expect(main).toContainText('Line 5: Unknown name In {{lound}}, "lound" is unknown');
  await expect(app.button("Run")).toBeDisabled();
  await app.button("中文").click();
  await expect(main).toContainText("第 5 行：引用了不存在的名称");
  await app.button("English").click();
  await page.reload();
  await app.button(/^mine Not saved/).click();
  await expect(yaml).toHaveValue(/lound/);

  await yaml.fill(YAML);
  await page.getByLabel("text", { exact: true }).fill("hi");
  await app.button("Run").click();
  await expect(steps).toHaveText([/Done/, /Attempt 2.*Failed/, /Waiting/], { timeout: 30_000 });
  await expect(page.getByRole("alert")).toContainText(/^Step 2 \(line 4\) failed\. .*missing\.txt/);
  await steps.first().click();
  await expect(steps.first()).toContainText("HI");
  await app.expectAccessible();

  await yaml.fill(
    YAML.replace(
      "cat missing.txt",
      "if test -e twice; then sleep 60; elif test -e once; then touch twice; else touch once; fi",
    ),
  );
  await app.button("Resume from the failed step").click();
  await expect(page.locator(".dock")).toContainText("Heard HI");
  await page.getByRole("combobox", { name: "Repeat" }).selectOption("Every 5 min");
  await expect(main).toContainText("Next run at");
  const due = await main.getByText("Next run at").textContent();
  await page.clock.fastForward("05:01");
  await expect(main.getByText("Next run at")).not.toHaveText(due ?? "", { timeout: 30_000 });

  await app.button("Run").click();
  await expect(steps.nth(1)).toContainText("Running");
  await app.button("Cancel").click();
  await expect(steps).toHaveText([/Done/, /Cancelled/, /Waiting/]);
  await app.button("Save").click();
  await expect(main).toContainText("Saved mine.");

  await app.button("All workflows").click();
  await app.pick("Open a YAML file", { "huge.yaml": "#".repeat(300_000) });
  await expect(main).toContainText("huge.yaml is larger than a workflow may be");
  await app.button(/^page_monitor/).click();
  await app.button("Run").click();
  await app.dialog.getByRole("button", { name: /once/i }).click({ timeout: 30_000 });
  await expect(main).toContainText("Finished.", { timeout: 30_000 });
  await steps.first().click();
  await expect(steps.first()).toContainText("Saturday: 10:00 to 14:00");

  await app.button("New conversation").click();
  await app.button(/Convert 100 euros/).click();
  await app.answered("100 EUR =");
  await app.button("Workflows").click();
  await app.button("All workflows").click();
  await app.button("Save this conversation as a workflow").click();
  await expect(yaml).toHaveValue(/run: python scripts.convert.py 100 EUR USD\s+skill: currency-exchange/);
});
