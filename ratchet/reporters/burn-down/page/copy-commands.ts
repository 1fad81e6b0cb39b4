/// <reference lib="dom" />
/// <reference lib="dom.iterable" />

// This runs in the browser. Its compiled text goes into the page, so it may use nothing outside itself.
export function copyCommands(): void {
  document.addEventListener('click', ({ target }) => {
    const button = (target as Element).closest<HTMLElement>('.copy');
    const code = button?.previousElementSibling;
    if (!button || !code) return;
    // Where the clipboard is refused, the command is at least selected.
    getSelection()?.selectAllChildren(code);
    navigator.clipboard?.writeText(code.textContent ?? '').then(
      () => {
        button.textContent = 'Copied';
        setTimeout(() => (button.textContent = 'Copy'), 1500);
      },
      () => {},
    );
  });
}
