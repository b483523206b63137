package dev.footfall.cluster;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.deployment.StandaloneClusterId;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MetricOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.runtime.rest.handler.legacy.messages.ClusterOverviewWithVersion;
import org.apache.flink.runtime.rest.messages.ClusterConfigurationInfoHeaders;
import org.apache.flink.runtime.rest.messages.EmptyMessageParameters;
import org.apache.flink.runtime.rest.messages.EmptyRequestBody;
import org.apache.flink.runtime.rest.messages.MessageHeaders;
import org.apache.flink.runtime.rest.messages.MessageParameters;
import org.apache.flink.runtime.rest.messages.ResponseBody;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.util.ExceptionUtils;

/**
 * A client for a Flink session cluster, which submits and finds jobs through the cluster's REST
 * API.
 */
public final class FlinkCluster implements AutoCloseable {
  private static final long TIMEOUT_SECONDS = 25;
  private static final Duration DEFAULT_SLOT_TIMEOUT = Duration.ofMinutes(1);
  private static final long SLOT_RELEASE_MILLIS = 1_000;

  private final Configuration options;
  private final RestClusterClient<StandaloneClusterId> client;
  private long lastJobEnd;

  public FlinkCluster(Settings settings) throws Exception {
    options = JobConfiguration.flinkOptions(settings);
    if (!options.contains(RestOptions.ADDRESS)) {
      throw new FootfallException("Set rest.address, and rest.port, to the Flink JobManager's.");
    }
    FileSystems.initialize(settings);
    client = new RestClusterClient<>(options, StandaloneClusterId.getInstance());
  }

  /** Returns the address of the cluster's web UI. */
  public String url() {
    return "http://" + options.get(RestOptions.ADDRESS) + ":" + options.get(RestOptions.PORT);
  }

  /**
   * Returns an environment whose jobs run on this cluster, with the job jar and the user's jars.
   */
  public StreamExecutionEnvironment environment(Path jobJar, Configuration overrides) {
    Configuration remote = new Configuration(options);
    remote.addAll(overrides);
    remote.set(DeploymentOptions.TARGET, "remote");
    remote.set(
        PipelineOptions.JARS,
        Stream.concat(Stream.of(jobJar.toUri()), UserJars.current().stream().map(URI::create))
            .distinct()
            .map(URI::toString)
            .toList());
    return new StreamExecutionEnvironment(remote, Thread.currentThread().getContextClassLoader());
  }

  /** Submits the job that has been built in the environment. */
  public ClusterJob submit(StreamExecutionEnvironment environment, String name) throws Exception {
    awaitReleasedSlots();
    StreamGraph graph = environment.getStreamGraph();
    graph.setJobName(name);
    return job(environment.executeAsync(graph).getJobID());
  }

  public ClusterOverviewWithVersion overview() {
    return await(client.getClusterOverview());
  }

  /** Finds the job that has this name and has not ended. */
  public Optional<ClusterJob> find(String name) {
    return await(client.listJobs()).stream()
        .filter(job -> job.getJobName().equals(name))
        .filter(job -> !job.getJobState().isGloballyTerminalState())
        .map(JobStatusMessage::getJobId)
        .map(this::job)
        .findFirst();
  }

  /** Finds a job by its id, even if it has ended, as long as the cluster still remembers it. */
  public Optional<ClusterJob> find(JobID id) {
    return await(client.listJobs()).stream()
        .map(JobStatusMessage::getJobId)
        .filter(id::equals)
        .map(this::job)
        .findFirst();
  }

  /**
   * Returns how long a new job may wait for slots. The default is one minute, because Flink's own
   * default would mean five minutes of downtime.
   */
  Duration slotTimeout() {
    return options.getOptional(JobManagerOptions.SLOT_REQUEST_TIMEOUT).orElse(DEFAULT_SLOT_TIMEOUT);
  }

  /** Returns how often the JobManager fetches the tasks' metrics, at most. */
  Duration metricsInterval() {
    Configuration remote = new Configuration();
    send(ClusterConfigurationInfoHeaders.getInstance(), EmptyMessageParameters.getInstance())
        .forEach(entry -> remote.setString(entry.getKey(), entry.getValue()));
    return remote.get(MetricOptions.METRIC_FETCHER_UPDATE_INTERVAL);
  }

  /** Returns how long the cluster caches a job's checkpoint statistics. */
  Duration statisticsLifetime() {
    return options.get(RestOptions.CACHE_CHECKPOINT_STATISTICS_TIMEOUT);
  }

  <P extends MessageParameters, R extends ResponseBody> R send(
      MessageHeaders<EmptyRequestBody, R, P> request, P parameters) {
    return await(client.sendRequest(request, parameters, EmptyRequestBody.getInstance()));
  }

  /**
   * Waits briefly if this client has just ended a job. Flink frees a job's slots a moment after the
   * job ends, and a standalone cluster fails a new job that finds no free slots.
   */
  private void awaitReleasedSlots() throws InterruptedException {
    long sinceLastEnd = System.currentTimeMillis() - lastJobEnd;
    Thread.sleep(Math.max(0, SLOT_RELEASE_MILLIS - sinceLastEnd));
  }

  void recordJobEnd() {
    lastJobEnd = System.currentTimeMillis();
  }

  private ClusterJob job(JobID id) {
    return new ClusterJob(this, client, id);
  }

  <T> T await(CompletableFuture<T> answer) {
    try {
      return answer.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
    } catch (TimeoutException e) {
      throw new FootfallException(
          "Flink at " + url() + " does not answer. Check rest.address and rest.port.", e);
    } catch (ExecutionException e) {
      Throwable cause = ExceptionUtils.stripExecutionException(e);
      throw new FootfallException("Flink at " + url() + " failed: " + cause.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new FootfallException("Interrupted while waiting for Flink.", e);
    }
  }

  @Override
  public void close() {
    client.close();
  }
}
