package rds.web.admin;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.ModelAndView;
import rds.Failure;
import rds.manage.HeldConflicts;
import rds.merge.base.Side;
import rds.site.Site;
import rds.web.admin.page.Listing;
import rds.web.admin.page.PageAnswers;

/** The conflicts that two-way tasks hold, and the choice of a side. */
@Controller
@RequestMapping("/admin/conflicts")
record ConflictPages(Site site) {
  @GetMapping
  ModelAndView list() {
    Listing.Builder<HeldConflicts.Held> listed = new Listing.Builder<>();
    List<Failure> unreached = new ArrayList<>();
    new HeldConflicts(site)
        .forEach(
            held -> listed.offer(held.table() + " " + held.conflict().key(), () -> held),
            unreached::add);
    return PageAnswers.show("conflicts")
        .addObject("listed", listed.build())
        .addObject("unreached", unreached);
  }

  @PostMapping("/one")
  ModelAndView resolve(@RequestParam String id, @RequestParam String keep) {
    return choose(id, keep);
  }

  @PostMapping("/all")
  ModelAndView resolveAll(@RequestParam String keep) {
    return choose(null, keep);
  }

  private ModelAndView choose(@Nullable String id, String keep) {
    return PageAnswers.attempt(
        () -> {
          Side kept = Side.named(keep).orElseThrow(() -> Failure.wrong("Choose a side to keep."));
          long count = new HeldConflicts(site).resolve(id, kept);
          return PageAnswers.redirect("conflicts", HeldConflicts.resolved(count, kept));
        },
        this::list);
  }
}
