export interface Passage {
  /** The file's path in the folder. */
  source: string;
  line: number;
  /** The headings above it, outermost first, joined by " > ". */
  heading: string;
  text: string;
}

/** About 300 tokens of English. */
const MAX_LENGTH = 1200;

const HEADING = /^ {0,3}(#{1,6})[ \t]+(\S.*)$/;
const UNDERLINE = /^ {0,3}(=+|-+)[ \t]*$/;
const FENCE = /^ {0,3}(`{3,}|~{3,})/;
const FRONT_MATTER = /^---\n[\w-]+:.*?\n---(?=\n|$)/s;
/** Up to the last end of a sentence that fits, or else the last space, or else as much as fits. */
const PIECE = new RegExp(
  `.{1,${MAX_LENGTH}}$|.{1,${MAX_LENGTH - 2}}(?:[.!?] |[。！？])|.{1,${MAX_LENGTH - 1}} |.{1,${MAX_LENGTH}}`,
  'gsu',
);

/** Splits at headings, and within a section between paragraphs where it can. */
export function passagesOf(source: string, content: string): Passage[] {
  const isMarkdown = !/\.txt$/i.test(source);
  const text = content.replaceAll(/\r\n?/g, '\n');
  const lines = (isMarkdown ? text.replace(FRONT_MATTER, (matter) => matter.replaceAll(/[^\n]/g, '')) : text).split(
    '\n',
  );
  const passages: Passage[] = [];
  const headings: string[] = [];
  let open: Passage | undefined;
  let fence: string | undefined;

  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const marks = FENCE.exec(line)?.[1];
    if (marks && (!fence || marks.startsWith(fence))) fence = fence ? undefined : marks;
    const isProse = isMarkdown && !fence && !marks;
    const [, hashes, title = line] = (isProse && HEADING.exec(line)) || [];
    const underline =
      isProse && !hashes && line.trim() && !lines[at - 1]?.trim() && UNDERLINE.exec(lines[at + 1] ?? '')?.[1];
    if (hashes || underline) {
      headings.length = (hashes?.length ?? (underline && underline.startsWith('=') ? 1 : 2)) - 1;
      headings.push(title.replace(/ #+ *$/, '').trim());
      open = undefined;
      if (underline) at++;
    } else if (!line.trim()) {
      if (open && open.text.length > MAX_LENGTH / 2 && !fence) open = undefined;
      if (open) open.text += '\n';
    } else {
      for (const piece of line.match(PIECE) ?? []) {
        if (open && open.text.length + piece.length < MAX_LENGTH) open.text += `\n${piece}`;
        else
          passages.push((open = { source, line: at + 1, heading: headings.filter(Boolean).join(' > '), text: piece }));
      }
    }
  }
  return passages.map((passage) => ({ ...passage, text: passage.text.trimEnd() }));
}
