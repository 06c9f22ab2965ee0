package rds.web.admin.page;

import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.security.Principal;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.webmvc.error.ErrorController;
import org.springframework.http.HttpStatusCode;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.servlet.ModelAndView;
import rds.Failure;

/** The page for whatever goes wrong outside a form. Only an admin is told the detail. */
@Controller
@ControllerAdvice
public final class ErrorPages implements ErrorController {
  @RequestMapping("/error")
  @Nullable ModelAndView problem(HttpServletRequest request, HttpServletResponse response) {
    if (response.isCommitted()) {
      // The caller has hung up, and no page can reach them.
      return null;
    }
    int status =
        request.getAttribute(RequestDispatcher.ERROR_STATUS_CODE) instanceof Integer code
            ? code
            : 404;
    return switch (status) {
      case 403 ->
          page(
              403,
              "That form has expired",
              "Go back to it, and sign in if asked. XML and SQL that you typed are kept in this tab.");
      case 404 -> page(404, "There is no such page", "What it showed may have been removed.");
      case 503 ->
          page(503, "The site cannot use its store", "Try again soon. The site's log says more.");
      default ->
          status < 500
              ? page(status, "That request was not understood", "Go back, and try again.")
              : page(status, "RDS met a fault", "The site's log says more.");
    };
  }

  @ExceptionHandler
  ModelAndView refused(Failure failure, @Nullable Principal admin) {
    return page(
        failure.kind() == Failure.Kind.WRONG ? 400 : 503,
        "That could not be done",
        admin == null ? Failure.wrong("Try again later.") : failure);
  }

  private static ModelAndView page(int status, String title, String advice) {
    return page(status, title, Failure.wrong(advice));
  }

  private static ModelAndView page(int status, String title, Failure advice) {
    ModelAndView page =
        PageAnswers.show("problem").addObject("title", title).addObject("advice", advice);
    page.setStatus(HttpStatusCode.valueOf(status));
    return page;
  }
}
