"""Gradebooks as learning platforms export them, and workbooks."""

import io

import openpyxl

from support.sandboxes import zipped

# Each has Ada's cell as {0} and Tom's as {1}, and comes with the title of their column.
GRADEBOOKS = {
    "Canvas": (
        "Bot",
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Bot (8),Final Score\n"
        ",,,,,Manual Posting,,\n"
        "    Points Possible,,,,,5.00,10.00,(read only)\n"
        '"Berg, Tom",102,s2,tberg,Lab B,=1+1,{1},40.00\n'
        '"Okafor, Ada",101,s1,aokafor,Lab A,4.50,{0},90.00\n'
        '"Student, Test",999,,0f3a,Lab A,,,\n',
    ),
    "Moodle": (
        "Bot",
        '"First name","Last name","ID number",Institution,"Email address","Assignment: Bot (Real)",'
        '"Email etiquette (Real)","Last downloaded from this course"\n'
        'Ada,Okafor,,"U ""North""",ADA@example.org,{0},-,1772380800\n'
        'Tom,Berg,007,"two\nlines",tom@example.org,{1},3.00,1772380800\n',
    ),
    "Moodle's worksheet": (
        "Grade",
        '\ufeffIdentifier,"Full name",Status,Grade,"Maximum Grade","Feedback comments"\r\n'
        '"Participant 101","Ada Okafor",Submitted,{0},10.00,\r\n'
        '"Participant 102","Tom Berg",Submitted,{1},10.00,\r\n',
    ),
    "Blackboard": (
        "bot",
        '\ufeff"Last Name"\t"First Name"\t"Username"\t"Student ID"\t'
        '"Bot [Total Pts: 10 Score] |664617"\r\n'
        '"Okafor"\t"Ada"\t"aokafor"\t""\t"{0}"\r\n"Berg"\t"Tom"\t"tberg"\t""\t"{1}"',
    ),
    "Brightspace": (
        "Bot",
        "OrgDefinedId,Username,Bot Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator\r\n"
        "#s1,#aokafor,{0},#\r\n#s2,#tberg,{1},#\r\n",
    ),
}
CANVAS = GRADEBOOKS["Canvas"][1]


def xlsx(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(data := io.BytesIO())
    return data.getvalue()


def ods(rows):
    spaces = ("office", "table", "text")
    names = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in spaces)
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    table = "".join(
        f"<table:table-row>{''.join(map(cell.format, r))}</table:table-row>" for r in rows
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {names}><office:body><office:spreadsheet>"
            f'<table:table table:name="Grades">{table}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        }
    )
