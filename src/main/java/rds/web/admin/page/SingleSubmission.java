package rds.web.admin.page;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.webmvc.autoconfigure.WebMvcRegistrations;
import org.springframework.stereotype.Component;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;

/**
 * Makes a double click one action. A form that arrives again unchanged, from the same showing of
 * its page, gets the answer of its first arrival, with any secret in it.
 */
@Component
final class SingleSubmission implements WebMvcRegistrations {
  private static final Executor LATER = CompletableFuture.delayedExecutor(10, TimeUnit.SECONDS);

  private final Map<Submission, CompletableFuture<@Nullable ModelAndView>> answers =
      new ConcurrentHashMap<>();

  private record Submission(@Nullable String admin, String path, Map<String, List<String>> fields) {
    static Submission of(HttpServletRequest request) {
      Map<String, List<String>> fields = new HashMap<>();
      request.getParameterMap().forEach((name, values) -> fields.put(name, List.of(values)));
      return new Submission(request.getRemoteUser(), request.getRequestURI(), fields);
    }
  }

  @Override
  public RequestMappingHandlerAdapter getRequestMappingHandlerAdapter() {
    return new RequestMappingHandlerAdapter() {
      @Override
      protected @Nullable ModelAndView invokeHandlerMethod(
          HttpServletRequest request, HttpServletResponse response, HandlerMethod handler)
          throws Exception {
        if (!request.getMethod().equals("POST") || request.getParameter(Page.SHOWING) == null) {
          return super.invokeHandlerMethod(request, response, handler);
        }
        Submission submission = Submission.of(request);
        CompletableFuture<@Nullable ModelAndView> mine = new CompletableFuture<>();
        var first = answers.putIfAbsent(submission, mine);
        // A download or an exception leaves no answer to give again.
        ModelAndView answer = first == null ? null : first.join();
        try {
          if (answer == null) {
            answer = super.invokeHandlerMethod(request, response, handler);
          }
          return answer;
        } finally {
          mine.complete(answer);
          LATER.execute(() -> answers.remove(submission, mine));
        }
      }
    };
  }
}
