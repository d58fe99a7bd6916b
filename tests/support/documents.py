from io import BytesIO

import xlsxwriter


def pdf(text):
    """A one-page PDF that shows `text`."""
    stream = f"BT /F1 12 Tf 72 720 Td ({text}) Tj ET"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R "
        "/Resources << /Font << /F1 5 0 R >> >> >>",
        f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return (
        f"{body}{table}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF".encode()
    )


PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


def xlsx(cells):
    """A workbook of one sheet. Text is text, and a number is shown as a date."""
    with xlsxwriter.Workbook(file := BytesIO()) as book:
        sheet, date = book.add_worksheet("One"), book.add_format({"num_format": 14})
        for place, value in cells.items():
            sheet.write(place, value, date)
    return file.getvalue()
