// The server makes catalogues.js from the gettext catalogues: see web/languages.py.
declare const catalogues: Record<
  string,
  {
    name: string;
    words: Partial<Record<string, string>>;
    plurals: Partial<Record<string, Partial<Record<Intl.LDMLPluralRule, string>>>>;
  }
>;
export default catalogues;
