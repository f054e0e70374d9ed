/** From the name in an import to the name on an index. */

/** Well-known packages that Pyodide's lock file lacks, as `module` or `module=distribution`. */
const KNOWN = new Map(
  `anthropic arrow attr=attrs babel barcode=python-barcode bibtexparser Bio=biopython bs4=beautifulsoup4 chardet
  colorama croniter cv2=opencv-python dateparser dateutil=python-dateutil defusedxml docx=python-docx docx2txt
  docxtpl dotenv=python-dotenv ebooklib emoji faker feedparser fitz=pymupdf fpdf=fpdf2 frontmatter=python-frontmatter
  git=gitpython github=pygithub graphviz html2text humanize icalendar jieba jmespath jose=python-jose json5 jwt=pyjwt
  magic=python-magic mammoth markdown markdown_it=markdown-it-py markdownify mistune mutagen nbformat odf=odfpy
  pdfminer=pdfminer-six pdfplumber PIL=pillow pint plotly pptx=python-pptx pydicom pypdf PyPDF2 pypinyin pyxlsb
  qrcode reportlab seaborn serial=pyserial simpy skimage=scikit-image sklearn=scikit-learn slugify=python-slugify
  sqlglot sqlparse tabulate tenacity toml tomlkit typer unidecode xlsxwriter xlwt xmltodict yaml=pyyaml`
    .split(/\s+/)
    .map((entry) => {
      const [module = "", distribution = module] = entry.split("=");
      return [module, normalize(distribution)];
    }),
);

/** A missing module of such a name is a project's own, and whoever holds the name on PyPI is a stranger. */
const OWN_NAME =
  /^(_.*|app|base|common|config|constants|core|helpers?|libs?|main|models?|scripts?|settings|shared|src|tests?|tools|utils?)$/;

/** As PEP 503 does. */
export function normalize(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, "-");
}

/** The normalised name that a requirement starts with. */
export function nameOf(requirement: string): string {
  return normalize(/^\s*([\w.-]*)/.exec(requirement)?.[1] ?? "");
}

export function knownDistribution(module: string): string | undefined {
  return KNOWN.get(module);
}

export function isKnown(distribution: string): boolean {
  return [...KNOWN.values()].includes(distribution);
}

export function guessDistribution(module: string): string | undefined {
  return /^[a-z0-9]([\w.]*[a-z0-9])?$/i.test(module) && !OWN_NAME.test(module)
    ? normalize(module)
    : undefined;
}
