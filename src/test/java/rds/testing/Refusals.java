package rds.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/**
 * Where {@code refusals.txt} says that an engine cannot do what a test asks, the test must end with
 * the words that it gives.
 */
final class Refusals implements InvocationInterceptor {
  private static final Map<List<String>, String> WORDS = read();

  @Override
  public void interceptTestMethod(
      Invocation<Void> test, ReflectiveInvocationContext<Method> call, ExtensionContext context)
      throws Throwable {
    String name = call.getTargetClass().getSimpleName() + "." + call.getExecutable().getName();
    Object suite = call.getTarget().orElseThrow();
    String words =
        Stream.concat(
                suite instanceof EngineSuite its ? Stream.of(its.engine) : Stream.empty(),
                call.getArguments().stream().filter(Engine.class::isInstance))
            .limit(1)
            .map(engine -> WORDS.getOrDefault(List.of(engine.toString(), name), ""))
            .findFirst()
            .orElse("");
    if (words.isEmpty()) {
      test.proceed();
    } else {
      assertThatThrownBy(test::proceed, "%s is listed in refusals.txt", name)
          .hasStackTraceContaining(words);
    }
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> test, ReflectiveInvocationContext<Method> call, ExtensionContext context)
      throws Throwable {
    interceptTestMethod(test, call, context);
  }

  private static Map<List<String>, String> read() {
    Map<List<String>, String> words = new HashMap<>();
    try (InputStream file = Refusals.class.getResourceAsStream("/refusals.txt")) {
      String[] heading = {};
      for (String line : new String(file.readAllBytes(), UTF_8).lines().toList()) {
        if (line.startsWith(" ")) {
          words.put(List.of(heading[0], line.strip()), heading[1]);
        } else if (line.matches("[A-Z0-9_]+: .+")) {
          heading = line.split(": ", 2);
        }
      }
      return words;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
