import { render } from "preact";

render(<h1>Skilltab</h1>, document.getElementById("app") as HTMLElement);
