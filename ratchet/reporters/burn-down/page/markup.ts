/** HTML that is safe as it stands. */
export class Markup {
  constructor(readonly html: string) {}
}

type Part = Markup | string | number | false | null | undefined | Part[];

/** Every value is escaped, unless it came from this tag. */
export function markup(strings: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(strings.reduce((html, text, index) => html + render(parts[index - 1]) + text));
}

function render(part: Part): string {
  if (Array.isArray(part)) return part.map(render).join('');
  if (part instanceof Markup) return part.html;
  return part === false || part == null ? '' : String(part).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

/** Text in which backticks mark code. */
export function withCode(text: string): Markup {
  return markup`${text.split('`').map((part, index) => (index % 2 ? markup`<code>${part}</code>` : part))}`;
}
