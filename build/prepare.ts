/** Builds for `npm pack` and for an install from git, but not when this checkout's own dependencies are installed. */
import { execSync } from "node:child_process";
import { realpathSync } from "node:fs";

const { npm_command: command = "", npm_config_local_prefix: project = "." } = process.env;
const isOwnInstall = ["ci", "install"].includes(command) && realpathSync(project) === realpathSync(".");
// `npm pack --json` keeps stdout for itself.
if (!isOwnInstall) execSync("npm run build", { stdio: ["ignore", 2, 2] });
