package rds.respond;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import rds.Names;
import rds.database.Query;
import rds.task.Parameter;
import rds.task.ResponseTask;
import rds.task.Value;
import rds.value.BadValue;
import rds.value.Converter;
import rds.value.FieldType;
import rds.value.ValueType;

/**
 * A request that the site has already found to be allowed.
 *
 * @param name the task's stored name
 * @param account the caller, unless anonymous
 * @param headers looks up a request header
 * @param body a POST's body
 */
public record Call(
    String name,
    ResponseTask task,
    @Nullable String account,
    Map<String, String> query,
    UnaryOperator<@Nullable String> headers,
    @Nullable InputStream body) {

  /** A call that this site makes itself, with no HTTP. */
  public static Call local(ResponseTask task, @Nullable String account, Map<String, String> query) {
    return new Call("", task, account, query, header -> null, null);
  }

  Call with(ResponseTask other) {
    return new Call(name, other, account, query, headers, body);
  }

  /** A value of the query string, named in any letter case. */
  Optional<String> parameter(String wanted) {
    return Names.find(wanted, query.keySet(), key -> key).map(query::get);
  }

  /** What the task's SQL may name: {@code :account} and the parameters. */
  public Map<String, Query.Parameter> values() {
    Map<String, Query.Parameter> values = new HashMap<>();
    ValueType text = ValueType.of(FieldType.TEXT);
    values.put("account", new Query.Parameter(text, account));
    for (Parameter parameter : task.parameters()) {
      Value given = parameter(parameter.name()).map(Value::new).orElse(parameter.value());
      if (given == null) {
        throw new BadCall(
            400,
            "This task needs the parameter \"%s\". Add &%1$s=VALUE to the URL."
                .formatted(parameter.name()));
      }
      ValueType type =
          parameter.type() == FieldType.INTEGER
              ? ValueType.of(ValueType.Kind.INTEGER, 64, 0)
              : ValueType.of(parameter.type());
      try {
        Converter converter = new Converter(ValueType.of(ValueType.Kind.ANY), null, type);
        values.put(
            parameter.name(),
            new Query.Parameter(
                type, given.text() == null ? null : converter.convert(given.text())));
      } catch (BadValue e) {
        throw new BadCall(
            400,
            "The parameter \"%s\" must be of the type %s."
                .formatted(parameter.name(), parameter.type().label()));
      }
    }
    return values;
  }

  /** What messages call the place that the caller's rows come from. */
  public URI origin() {
    return URI.create("caller:" + URLEncoder.encode(requireNonNull(account), UTF_8));
  }
}
