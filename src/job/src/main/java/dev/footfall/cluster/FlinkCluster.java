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
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.runtime.rest.handler.legacy.messages.ClusterOverviewWithVersion;
import org.apache.flink.runtime.rest.messages.EmptyRequestBody;
import org.apache.flink.runtime.rest.messages.MessageHeaders;
import org.apache.flink.runtime.rest.messages.MessageParameters;
import org.apache.flink.runtime.rest.messages.ResponseBody;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.util.ExceptionUtils;

/** A Flink session cluster, reached through its REST API. */
public final class FlinkCluster implements AutoCloseable {
  private static final long PATIENCE_SECONDS = 25;
  private static final Duration SLOT_PATIENCE = Duration.ofMinutes(1);
  private static final long RELEASE_MILLIS = 1_000;

  private final Configuration options;
  private final RestClusterClient<StandaloneClusterId> client;
  private long lastEnd;

  public FlinkCluster(Settings settings) throws Exception {
    options = JobConfiguration.flinkOptions(settings);
    if (!options.contains(RestOptions.ADDRESS)) {
      throw new FootfallException("Set rest.address, and rest.port, to the Flink JobManager's.");
    }
    Savepoint.useFileSystems(settings);
    client = new RestClusterClient<>(options, StandaloneClusterId.getInstance());
  }

  /** The address of the web UI. */
  public String url() {
    return "http://" + options.get(RestOptions.ADDRESS) + ":" + options.get(RestOptions.PORT);
  }

  /** An environment whose jobs run on this cluster, with the job jar and the user's jars. */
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

  /** Submits what has been built in the environment. */
  public ClusterJob submit(StreamExecutionEnvironment environment, String name) throws Exception {
    awaitReleasedSlots();
    StreamGraph graph = environment.getStreamGraph();
    graph.setJobName(name);
    return job(environment.executeAsync(graph).getJobID());
  }

  public ClusterOverviewWithVersion overview() {
    return await(client.getClusterOverview());
  }

  /** The job of that name that has not ended. */
  public Optional<ClusterJob> find(String name) {
    return await(client.listJobs()).stream()
        .filter(job -> job.getJobName().equals(name))
        .filter(job -> !job.getJobState().isGloballyTerminalState())
        .map(JobStatusMessage::getJobId)
        .map(this::job)
        .findFirst();
  }

  /** The job, whether or not it has ended, unless the cluster has forgotten it. */
  public Optional<ClusterJob> find(JobID id) {
    return await(client.listJobs()).stream()
        .map(JobStatusMessage::getJobId)
        .filter(id::equals)
        .map(this::job)
        .findFirst();
  }

  /**
   * How long a new job may wait for slots. Flink's own default would be five minutes of downtime.
   */
  Duration slotPatience() {
    return options.getOptional(JobManagerOptions.SLOT_REQUEST_TIMEOUT).orElse(SLOT_PATIENCE);
  }

  /** How long the cluster keeps a job's checkpoint statistics in its cache. */
  Duration statisticsLifetime() {
    return options.get(RestOptions.CACHE_CHECKPOINT_STATISTICS_TIMEOUT);
  }

  <P extends MessageParameters, R extends ResponseBody> R ask(
      MessageHeaders<EmptyRequestBody, R, P> request, P parameters) {
    return await(client.sendRequest(request, parameters, EmptyRequestBody.getInstance()));
  }

  /**
   * A job's slots are freed just after it ends, and a standalone cluster fails a job that finds
   * none.
   */
  private void awaitReleasedSlots() throws InterruptedException {
    long sinceLastEnd = System.currentTimeMillis() - lastEnd;
    Thread.sleep(Math.max(0, RELEASE_MILLIS - sinceLastEnd));
  }

  void noteEnd() {
    lastEnd = System.currentTimeMillis();
  }

  private ClusterJob job(JobID id) {
    return new ClusterJob(this, client, id);
  }

  <T> T await(CompletableFuture<T> answer) {
    try {
      return answer.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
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
