package rds.schedule;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.impl.DirectSchedulerFactory;
import org.quartz.impl.SchedulerRepository;
import org.quartz.impl.jdbcjobstore.InvalidConfigurationException;
import org.quartz.impl.jdbcjobstore.JobStoreTX;
import org.quartz.impl.jdbcjobstore.PostgreSQLDelegate;
import org.quartz.simpl.RAMJobStore;
import org.quartz.simpl.SimpleThreadPool;
import org.quartz.spi.JobStore;
import org.quartz.utils.ConnectionProvider;
import org.quartz.utils.DBConnectionManager;
import rds.site.Site;
import rds.site.cluster.Cluster;
import rds.site.store.Setting;

/** Sets Quartz up: in memory for a site of one machine, and clustered on a cluster's store. */
final class QuartzSetup {
  /** Nodes belong together by this name. */
  private static final String NAME = "rds";

  /** How soon a node sees a firing that another has planned, and tries a store that failed. */
  private static final long MILLIS = 1000;

  private QuartzSetup() {}

  static synchronized Scheduler scheduler(Site site) throws SchedulerException {
    Cluster cluster = site.cluster().orElse(null);
    SimpleThreadPool threads =
        new SimpleThreadPool(site.settings().number(Setting.RUNS_AT_ONCE), Thread.NORM_PRIORITY);
    DirectSchedulerFactory factory = DirectSchedulerFactory.getInstance();
    factory.createScheduler(
        NAME,
        cluster == null ? NAME : cluster.self(),
        threads,
        cluster == null ? new RAMJobStore() : clustered(cluster),
        null,
        0,
        MILLIS,
        MILLIS);
    Scheduler scheduler = factory.getScheduler(NAME);
    // Quartz's register takes a name once, and a process may serve several sites.
    SchedulerRepository.getInstance().remove(NAME);
    return scheduler;
  }

  private static JobStore clustered(Cluster cluster) throws SchedulerException {
    DBConnectionManager.getInstance()
        .addConnectionProvider(cluster.self(), new SharedPool(cluster.source()));
    JobStoreTX store = new JobStoreTX();
    store.setDataSource(cluster.self());
    store.setIsClustered(true);
    store.setDbRetryInterval(MILLIS);
    store.setMakeThreadsDaemons(true);
    try {
      store.setDriverDelegateClass(PostgreSQLDelegate.class.getName());
    } catch (InvalidConfigurationException e) {
      throw new SchedulerException(e);
    }
    return store;
  }

  /** The pool stays the site's to close. */
  private record SharedPool(DataSource source) implements ConnectionProvider {
    @Override
    public Connection getConnection() throws SQLException {
      return source.getConnection();
    }

    @Override
    public void initialize() {}

    @Override
    public void shutdown() {}
  }
}
