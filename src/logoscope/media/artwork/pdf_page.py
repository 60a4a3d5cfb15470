"""Drawing the logo in a PDF. This runs in the drawing process, which loads nothing else of Logoscope."""

import pypdfium2 as pdfium

MAX_PAGES = 16  # artboards with a logo's variants; a brand manual has more
MAX_LETTERS = 200  # of live text on the page
_REFUSALS = {pdfium.raw.FPDF_ERR_PASSWORD: "it needs a password", pdfium.raw.FPDF_ERR_SECURITY: "it is encrypted"}


def _logo_page(document: pdfium.PdfDocument) -> pdfium.PdfPage:
    """The first that is not empty."""
    advice = "export the logo alone"
    if len(document) > MAX_PAGES:
        raise ValueError(f"it is a document of {len(document)} pages, and a logo has at most {MAX_PAGES}; {advice}")
    page = next((page for page in document if pdfium.raw.FPDFPage_CountObjects(page)), document[0])
    text = "".join(page.get_textpage().get_text_bounded().split())
    if "Illustrator" in text and "PDF" in text:
        raise ValueError("Illustrator saved it without its picture; save it with 'Create PDF Compatible File'")
    if len(text) > MAX_LETTERS:
        raise ValueError(f"it is a page of text, with more than a logo's {MAX_LETTERS} letters; {advice}")
    return page


def draw(data: bytes, long_side: int) -> bytes:
    """The width and height on a line, then RGBA. The paper is left transparent. Raises `ValueError`."""
    try:
        page = _logo_page(pdfium.PdfDocument(data))
        scale = (long_side - 0.01) / max(page.get_size())
        bitmap = page.render(scale, fill_color=(255, 255, 255, 0), rev_byteorder=True, draw_annots=False)
    except pdfium.PdfiumError as error:
        raise ValueError(_REFUSALS.get(error.err_code, "it is damaged or cut short")) from error
    return f"{bitmap.width} {bitmap.height}\n".encode() + bytes(bitmap.buffer)
