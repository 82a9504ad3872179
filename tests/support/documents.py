"""Word files, OpenDocument workbooks and PDFs, as small as their readers take them."""

import zipfile
from io import BytesIO

OFFICE = "http://schemas.openxmlformats.org"


def archive(members):
    content = BytesIO()
    with zipfile.ZipFile(content, "w") as zipped:
        for name, text in members.items():
            zipped.writestr(name, text)
    return content.getvalue()


def word_file(body):
    namespace = f"{OFFICE}/wordprocessingml/2006/main"
    document = f'<document xmlns="{namespace}" xmlns:w="{namespace}"><body>{body}</body></document>'
    return archive({"word/document.xml": document})


def workbook(*sheets):
    def row(cells):
        cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        return f"<table:table-row>{''.join(map(cell.format, cells))}</table:table-row>"

    tables = "".join(
        f'<table:table table:name="{number}">{"".join(map(row, rows))}</table:table>'
        for number, rows in enumerate(sheets)
    )
    return archive(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:spreadsheet>{tables}</office:spreadsheet>",
        }
    )


def pdf(*pages):
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    font = "/Resources <</Font <</F <</Type/Font /Subtype/Type1 /BaseFont/Helvetica>> >> >>"
    objects = [
        "<</Type/Catalog /Pages 2 0 R>>",
        f"<</Type/Pages /Count {len(pages)} /Kids[{kids}]>>",
    ]
    for lines in pages:
        text = "BT /F 10 Tf 14 TL 50 750 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
        objects += [
            f"<</Type/Page /Parent 2 0 R {font} /Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(text)}>> stream\n{text}\nendstream",
        ]
    body = "".join(f"{number} 0 obj {part} endobj\n" for number, part in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer <</Root 1 0 R>>\n%%EOF"
