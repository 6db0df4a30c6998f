// What `catch` receives from the language's words speaks in the script's own names.
let b = ball(1);
let list = [1];
for mistake in [|| b.mass = -1, || mass vol(b) *= "two", || b.sped, || list[0] / b] {
    let text = "";
    try { mistake.call(); } catch (error) { text = `${error}`; }
    assert(text != "" && "__" !in text && "::" !in text, text);
}
