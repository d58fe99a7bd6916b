import zipfile
from io import BytesIO

import docx
import odfdo
import pptx
import pytest
import xlsxwriter
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from crawler_project.page import media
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
