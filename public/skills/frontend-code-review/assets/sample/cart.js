// A sample with mistakes made on purpose. The key is invented.
const apiKey = "9f4c2b7e1d8a4c36b05e";

export function total(items, discountFormula) {
  var sum = 0;
  for (const item of items) {
    if (item.price == NaN) continue;
    sum += item.price * item.quantity;
  }
  return sum - eval(discountFormula);
}

export function showGreeting(element, name) {
  element.innerHTML = `Hello, ${name}`;
  return fetch("/greeted", { headers: { "x-api-key": apiKey } });
}
