package rds.web.admin.signin;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletContext;
import jakarta.servlet.SessionCookieConfig;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import org.springframework.core.convert.support.GenericConversionService;
import org.springframework.core.serializer.support.DeserializingConverter;
import org.springframework.core.serializer.support.SerializationFailedException;
import org.springframework.core.serializer.support.SerializingConverter;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.session.jdbc.JdbcIndexedSessionRepository;
import org.springframework.session.jdbc.PostgreSqlJdbcIndexedSessionRepositoryCustomizer;
import org.springframework.session.web.http.CookieHttpSessionIdResolver;
import org.springframework.session.web.http.DefaultCookieSerializer;
import org.springframework.session.web.http.SessionRepositoryFilter;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.support.TransactionTemplate;
import rds.Failure;
import rds.site.cluster.Cluster;
import rds.site.store.FailureText;
import rds.site.store.Secrets;

/**
 * Keeps admins' sessions in a cluster's store, so that any node knows them. Their contents and
 * their cookies are sealed with the site's key, so whoever reads the store can neither see nor join
 * one.
 */
final class ClusterSessions {
  private ClusterSessions() {}

  /**
   * Takes the place of the container's sessions, with their cookie and time-out. {@link
   * Cluster#tidy} deletes those that have expired.
   */
  static void install(Cluster cluster, ServletContext context) {
    JdbcIndexedSessionRepository sessions =
        new JdbcIndexedSessionRepository(
            new JdbcTemplate(cluster.source()),
            new TransactionTemplate(new DataSourceTransactionManager(cluster.source())));
    new PostgreSqlJdbcIndexedSessionRepositoryCustomizer().customize(sessions);
    sessions.setDefaultMaxInactiveInterval(Duration.ofMinutes(context.getSessionTimeout()));
    sessions.setConversionService(sealing(cluster.secrets()));
    CookieHttpSessionIdResolver ids = new CookieHttpSessionIdResolver();
    ids.setCookieSerializer(new SealedCookie(cluster.secrets(), context.getSessionCookieConfig()));
    var filter = new SessionRepositoryFilter<>(sessions);
    filter.setHttpSessionIdResolver(ids);
    context
        .addFilter("sessions", reportingOutages(filter))
        .addMappingForUrlPatterns(EnumSet.of(DispatcherType.REQUEST), false, "/admin/*");
  }

  /** While the store is away, a page says so, and the log gets one line. */
  private static Filter reportingOutages(Filter sessions) {
    return (request, response, chain) -> {
      try {
        sessions.doFilter(request, response, chain);
      } catch (DataAccessException | TransactionException e) {
        LoggerFactory.getLogger(ClusterSessions.class)
            .warn("Cannot keep an admin's session: {}", FailureText.explain(e).getMessage());
        if (!response.isCommitted()) {
          ((HttpServletResponse) response).sendError(503);
        }
      }
    };
  }

  @SuppressWarnings("NullAway") // A converter may give null, which here signs the admin out.
  private static GenericConversionService sealing(Secrets secrets) {
    SerializingConverter writer = new SerializingConverter();
    DeserializingConverter reader =
        new DeserializingConverter(ClusterSessions.class.getClassLoader());
    GenericConversionService conversions = new GenericConversionService();
    conversions.addConverter(
        Object.class, byte[].class, value -> secrets.seal(writer.convert(value)));
    conversions.addConverter(
        byte[].class,
        Object.class,
        bytes -> {
          try {
            return reader.convert(secrets.open(bytes));
          } catch (SerializationFailedException fromAnotherRelease) {
            return null;
          }
        });
    return conversions;
  }

  private static final class SealedCookie extends DefaultCookieSerializer {
    private final Secrets secrets;

    SealedCookie(Secrets secrets, SessionCookieConfig cookie) {
      this.secrets = secrets;
      setCookieName(cookie.getName());
      setUseBase64Encoding(false);
      if (cookie.isSecure()) {
        setUseSecureCookie(true);
      }
    }

    @Override
    public void writeCookieValue(CookieValue cookie) {
      String id = cookie.getCookieValue();
      super.writeCookieValue(
          new CookieValue(
              cookie.getRequest(), cookie.getResponse(), id.isEmpty() ? id : secrets.seal(id)));
    }

    @Override
    public List<String> readCookieValues(HttpServletRequest request) {
      return super.readCookieValues(request).stream().flatMap(this::opened).toList();
    }

    private Stream<String> opened(String cookie) {
      try {
        return Stream.of(secrets.open(cookie));
      } catch (Failure notOurs) {
        return Stream.empty();
      }
    }
  }
}
