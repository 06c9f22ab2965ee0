package rds.web.admin.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import jakarta.servlet.http.HttpServletRequest;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.http.HttpStatus;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.FlashMap;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.View;
import org.springframework.web.servlet.support.RequestContextUtils;
import org.springframework.web.servlet.support.ServletUriComponentsBuilder;
import rds.Failure;
import rds.site.store.FailureText;
import rds.task.xml.TaskMistake;

/** The ways in which an admin controller answers. */
public final class PageAnswers {
  /** In the servlet context, the setting "url" as it was when the site started. */
  public static final String SITE_URL = "rds.site-url";

  private static final TemplateEngine TEMPLATES =
      TemplateEngine.createPrecompiled(ContentType.Html);

  private PageAnswers() {}

  /** A template, which escapes each value for the place where it stands. */
  public static ModelAndView show(String template) {
    View view =
        (model, request, response) -> {
          Map<String, Object> values = new HashMap<>(requireNonNull(model));
          values.put("page", new Page(request, model));
          StringOutput html = new StringOutput();
          TEMPLATES.render(template + ".jte", values, html);
          response.setContentType("text/html;charset=UTF-8");
          response.getOutputStream().write(html.toString().getBytes(UTF_8));
        };
    return new ModelAndView(view);
  }

  /** On to another admin page, which gets the objects that are added to the result. */
  public static ModelAndView redirect(String path) {
    View view =
        (model, request, response) -> {
          String target = request.getContextPath() + "/admin/" + path;
          FlashMap flash = RequestContextUtils.getOutputFlashMap(request);
          flash.putAll(requireNonNull(model));
          // Spring drops all equal flash maps at once, and a double click needs both of its own.
          flash.put("answer", UUID.randomUUID());
          RequestContextUtils.saveOutputFlashMap(target, request, response);
          response.setStatus(HttpStatus.SEE_OTHER.value());
          response.setHeader("Location", target);
        };
    return new ModelAndView(view);
  }

  public static ModelAndView redirect(String path, String notice) {
    return redirect(path).addObject(Page.NOTICE, notice);
  }

  /** Does what a form asks. If that is refused, the form comes back with the reason. */
  public static ModelAndView attempt(Supplier<ModelAndView> action, Supplier<ModelAndView> form) {
    try {
      return action.get();
    } catch (Failure | DataAccessException refusal) {
      ModelAndView again = form.get().addObject(Page.ERROR, FailureText.explain(refusal));
      if (refusal instanceof TaskMistake mistake) {
        again.addObject("mistake", mistake);
      }
      again.setStatus(
          refusal instanceof Revision.Stale || refusal instanceof InUse
              ? HttpStatus.CONFLICT
              : HttpStatus.UNPROCESSABLE_CONTENT);
      return again;
    }
  }

  public static <T> T found(Optional<T> wanted) {
    return wanted.orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND));
  }

  /** Where others reach this site: as it was set at the start, or as this admin reached it. */
  public static String siteUrl() {
    return request().getServletContext().getAttribute(SITE_URL) instanceof String url
        ? url
        : ServletUriComponentsBuilder.fromCurrentContextPath().build().toUriString();
  }

  static HttpServletRequest request() {
    return ((ServletRequestAttributes) RequestContextHolder.currentRequestAttributes())
        .getRequest();
  }

  public static @Nullable String filled(String field) {
    return field.isBlank() ? null : field.strip();
  }
}
