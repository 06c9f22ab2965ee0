package rds.web.admin;

import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.servlet.ModelAndView;
import rds.site.Site;
import rds.site.tasks.Document;
import rds.web.admin.page.Listing;
import rds.web.admin.page.PageAnswers;

/** Contents: their list and editor. */
@Controller
@RequestMapping("/admin/contents")
final class ContentPages extends DocumentPages {
  ContentPages(Site site) {
    super(site, Document.Kind.CONTENT);
  }

  @GetMapping
  ModelAndView list() {
    return PageAnswers.show("contents")
        .addObject(
            "contents", Listing.of(site.documents().list(Document.Kind.CONTENT), Document::name));
  }

  @Override
  ModelAndView page(EditorState editing) {
    return PageAnswers.show("content").addObject("editing", editing);
  }
}
