from support.browser import opened, scrolls_sideways
from support.labelled_images import coco, draw, numbers, results, write_json

NAME = "<img src=x onerror=alert(1)> $x_{$ 雨"


def test_the_page_compares_models_conditions_and_classes_in_a_browser(capsys, tmp_path):
    content = coco(draw(tmp_path))
    labels = [write_json(tmp_path / f"{condition}.json", content) for condition in ("dry", NAME)]
    for condition, reach in (("dry", 70), (NAME, 40)):
        write_json(tmp_path / "sure" / f"{condition}.json", results(content, 0.95, reach))
        write_json(tmp_path / "unsure" / f"{condition}.json", results(content, 0.25))
    models = "--results", tmp_path / "sure", "--results", tmp_path / "unsure"
    printed = numbers(capsys, *labels, *models, "--out", tmp_path / "out")

    with opened(tmp_path / "out" / "report.html") as page:
        rows = [row.split("\t") for row in page.locator("#overview tbody tr").all_inner_texts()]
        assert [row[:3] for row in rows] == [[each["class"], each["condition"], each["model"]] for each in printed]
        assert [row[5] for row in rows] == [f"{each['apcd']:.1f}" for each in printed]
        assert [row[8] for row in rows] == [f"{each['ap50']:.3f}" for each in printed]
        assert page.get_by_role("heading", name=f"Models in {NAME}").count() == 2
        assert page.locator("img").count() == 0
        assert page.locator("table.ranks").first.locator("mark").count() == 8  # AP ranks the two the other way

        drawn = page.locator("table.surface")
        assert drawn.count() == page.get_by_role("img", name="Quality over distance", exact=True).count() == 8
        cells = [text.lstrip(">") for text in drawn.first.locator("td").all_text_contents()]
        assert cells == [f"{pcd:.0f}" for row in printed[0]["surface"] for pcd in row]
        assert drawn.first.bounding_box()["width"] > 400
        for width in (1280, 380):
            page.set_viewport_size({"width": width, "height": 800})
            assert not scrolls_sideways(page)
