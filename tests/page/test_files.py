import zipfile
from datetime import datetime, timedelta
from io import BytesIO

import docx
import odfdo
import pptx
import pytest
import xlsxwriter
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.page import media
from crawler_project.page.files import number_formats, pdf
from crawler_project.page.files import readers as files
from tests.page.reading import read
from tests.support.product import run

TYPES = {extension: kind for kind, extension in media.OFFICE.items()}


def word(file):
    document = docx.Document()
    document.core_properties.title = "Rocks"
    document.add_heading("Basalt", 1)
    document.add_paragraph("火山 <b>")
    document.save(file)


def slides(file):
    deck = pptx.Presentation()
    deck.core_properties.title = "Rocks"
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "Basalt", "火山 <b>"
    deck.save(file)


def sheets(file):
    with xlsxwriter.Workbook(file) as book:
        book.set_properties({"title": "Rocks"})
        book.add_worksheet("Basalt").write("A1", "火山 <b>")


def open_text(file):
    document = odfdo.Document("text")
    document.meta.title = "Rocks"
    document.body.clear()
    document.body.extend([odfdo.Header(1, "Basalt"), odfdo.Paragraph("火山 <b>")])
    document.save(file)


def open_sheets(file):
    document, table = odfdo.Document("spreadsheet"), odfdo.Table("Basalt")
    document.meta.title = "Rocks"
    table.set_value("A1", "火山 <b>")
    document.body.clear()
    document.body.append(table)
    document.save(file)


WRITERS = {"docx": word, "pptx": slides, "xlsx": sheets, "odt": open_text, "ods": open_sheets}


def office(extension):
    WRITERS[extension](file := BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("extension", WRITERS)
def test_title_headings_and_text(extension):
    article = read(office(extension), TYPES[extension])
    assert (article.title, article.text) == ("Rocks", "Basalt\n火山 <b>")
    assert [section.heading for section in article.sections] == ["Basalt"]


def test_word_gives_insertions_controls_and_inner_tables_but_not_deletions():
    def run_in(outer, text):
        inner = f"<w:r><w:t>{text}</w:t></w:r>"
        return parse_xml(f"<w:{outer} {nsdecls('w')}>{inner}</w:{outer}>")

    document = docx.Document()
    paragraph = document.add_paragraph("Fee:")._p
    paragraph.extend([run_in("moveFrom", "1"), run_in("ins", "2"), run_in("fldSimple", "0")])
    paragraph.addnext(control := parse_xml(f"<w:sdt {nsdecls('w')}><w:sdtContent/></w:sdt>"))
    control[0].append(run_in("p", "Signed"))
    document.add_table(1, 1).cell(0, 0).add_table(1, 1).cell(0, 0).text = "Inner"
    document.save(file := BytesIO())
    assert read(file.getvalue(), TYPES["docx"]).text == "Fee:20\nSigned\nInner"


def test_open_document_slides_are_sections_and_a_link_is_its_text():
    deck = odfdo.Document("presentation")
    deck.body.clear()
    for name in "ab":
        (line := odfdo.Paragraph("See ")).append(odfdo.Link("http://h/", text=name))
        (slide := odfdo.DrawPage(name)).append(odfdo.Frame.text_frame(line))
        deck.body.append(slide)
    deck.save(file := BytesIO())
    sections = read(file.getvalue(), TYPES["odp"]).sections
    assert [section.text for section in sections] == ["Slide 1\nSee a", "Slide 2\nSee b"]


def test_what_cannot_be_read_says_why():
    with zipfile.ZipFile(bomb := BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        packed.writestr("word/document.xml", bytes(files.MAX_XML + 1))
    for body, why in [
        (office("docx")[:900], "damaged"),
        (media.COMPOUND_FILE + bytes(600), "encrypted"),
        (bomb.getvalue(), "too large"),
    ]:
        with pytest.raises(files.UnreadableError, match=why):
            read(body, TYPES["docx"])


def test_they_are_searched_and_a_damaged_one_is_named(site, crawl):
    site.add_page("/", "/a.docx", "/broken.pptx")
    site.add_file("/a.docx", office("docx"), TYPES["docx"])
    site.add_file("/broken.pptx", b"PK\x03\x04", TYPES["pptx"])
    said = run("search", crawl(site).out, "火山")
    assert "/a.docx" in said and "/broken.pptx: it is damaged" in said


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.125, "0.0%", "12.5%"),
        (2134, "00000", "02134"),
        (0.1 + 0.2, "General", "0.3"),
        (1200, "General", "1200"),
        (0, "General", "0"),
        (2.5, "0", "3"),
        (1.005, "0.00", "1.01"),
        (0.5, "#.##", ".5"),
        (-1234.5, '"$"#,##0.00', "-$1,234.50"),
        (-1234.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "$(1,234.50)"),
        (3.5, "#,##0.00\\ [$€-407]", "3.50 €"),
        (2_500_000, '0.0,,"M"', "2.5M"),
        (12345.678, "0.00E+00", "1.23E+04"),
        (1.25, "# ?/?", "1 1/4"),
        (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
        (7, ";;;", ""),
        ("abc", '"ID-"@', "ID-abc"),
        (datetime(2023, 7, 9, 18), '[$-804]aaaa上午/下午h"时"', "星期日下午6时"),
        (datetime(2023, 7, 9), "mm-dd-yy", "2023-07-09"),
        (datetime(2023, 7, 9), 'yyyy"年"m"月"d"日"', "2023年7月9日"),
        (datetime(2023, 7, 9, 14, 5), "d-mmm-yy h:mm AM/PM", "9-Jul-23 2:05 PM"),
        (timedelta(hours=36, minutes=4), "[h]:mm", "36:04"),
    ],
)
def test_a_cell_is_as_excel_shows_it(value, code, shown):
    assert number_formats.shown(value, code) == shown


@given(
    st.floats(allow_nan=False, allow_infinity=False) | st.datetimes() | st.timedeltas(),
    st.text('0#?,.%;"[]$<=1/Ee+-_*\\ymdhs@ ', max_size=12),
)
def test_no_number_format_breaks_its_sheet(value, code):
    assert isinstance(number_formats.shown(value, code), str)


def test_a_hidden_sheet_is_left_out():
    with xlsxwriter.Workbook(file := BytesIO()) as book:
        book.add_worksheet("Rates").write("B3", 0.15, book.add_format({"num_format": 9}))
        (secret := book.add_worksheet("Secret")).write("A1", "concealed")
        secret.hide()
    assert read(file.getvalue(), TYPES["xlsx"]).text == "Rates\n15%"


def test_word_gives_powers_equations_and_merged_cells_but_no_hidden_text():
    document = docx.Document()
    paragraph = document.add_paragraph("Up to 10")
    for digit in "12":
        paragraph.add_run(digit).font.superscript = True
    paragraph.add_run(" concealed").font.hidden = True
    parts = "".join(
        f"<m:{p}><m:r><m:t>{t}</m:t></m:r></m:{p}>" for p, t in [("num", "a+b"), ("den", 2)]
    )
    document.add_paragraph()._p.append(
        parse_xml(f"<m:oMath {nsdecls('m')}><m:f>{parts}</m:f></m:oMath>")
    )
    table = document.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(1, 0)).text, table.cell(1, 1).text = "Asia", "Laos"
    document.save(file := BytesIO())
    assert read(file.getvalue(), TYPES["docx"]).text == "Up to 10^12\n(a+b)/2\nAsia\nAsia\nLaos"


def test_a_footnote_follows_its_paragraph():
    document = odfdo.Document("text")
    document.body.clear()
    document.body.append(paragraph := odfdo.Paragraph("The okapi lives here."))
    paragraph.insert_note(after="okapi", note_id="n", citation="1", body="A giraffe.")
    document.save(file := BytesIO())
    assert read(file.getvalue(), TYPES["odt"]).text == "The okapi lives here.\nA giraffe."


def test_chinese_in_a_pdf_is_whole_words_in_real_characters():
    assert (
        pdf.unwrapped("总则\r\n船⻓须在⼤⻔配备救\r\n生设备并且每年检查")
        == "总则\n船长须在大门配备救生设备并且每年检查"
    )
