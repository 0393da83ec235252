"""Small PDFs."""


def pdf(*urls, text=""):
    """One page with a link to each of `urls`, and a line of `text`."""
    links = "".join(f"<</Subtype/Link/Rect[0 0 5 5]/A<</S/URI/URI({url})>>>>" for url in urls)
    content = f"BT /F 8 Tf 10 50 Td ({text}) Tj ET"
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Count 1/Kids[3 0 R]>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 100]{font}/Contents 4 0 R/Annots[{links}]>>",
        f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
    ]
    numbered = "".join(f"{number} 0 obj\n{one}\nendobj\n" for number, one in enumerate(objects, 1))
    return f"%PDF-1.7\n{numbered}trailer\n<</Root 1 0 R/Size 5>>\n%%EOF\n".encode()
