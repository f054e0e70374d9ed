/** Gives the line of each offset. Asked in rising order, it reads the text once. */
export function lineCounter(text: string): (offset: number) => number {
  let [line, start] = [1, 0];
  return (offset) => {
    if (offset < start) [line, start] = [1, 0];
    for (let end = text.indexOf("\n", start); end >= 0 && end < offset; end = text.indexOf("\n", start))
      [line, start] = [line + 1, end + 1];
    return line;
  };
}
