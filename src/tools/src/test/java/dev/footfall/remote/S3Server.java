package dev.footfall.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.local.Programs;
import dev.footfall.local.ServerProcesses;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * SeaweedFS as an S3 server with one bucket and one user. Tests reach the objects through its plain
 * HTTP interface, which shares nothing with the S3 clients under test.
 */
final class S3Server {
  static final String BUCKET = "s3://shop";
  static final String SECRET = "not-for-the-job-graph";

  private static final String USERS =
      """
      {"identities": [{"name": "pipeline", "actions": ["Read", "Write", "List", "Tagging"],
        "credentials": [{"accessKey": "pipeline", "secretKey": "%s"}]}]}
      """;

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final int s3Port;
  private final int filerPort;

  S3Server(ServerProcesses servers) throws Exception {
    Path folder = servers.folder("s3");
    s3Port = servers.port();
    filerPort = servers.port();
    List<String> command =
        new ArrayList<>(List.of(Programs.find("weed", "seaweedfs"), "server", "-s3"));
    command.addAll(
        List.of(
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            "-dir=" + folder,
            "-master.telemetry=false",
            "-master.volumeSizeLimitMB=256",
            "-volume.max=40",
            "-volume.minFreeSpace=0",
            "-filer.localSocket=filer.socket",
            "-s3.localSocket=s3.socket",
            "-s3.config="
                + Files.writeString(folder.resolve("users.json"), USERS.formatted(SECRET)),
            "-s3.port.iceberg=0",
            "-s3.port=" + s3Port,
            "-filer.port=" + filerPort));
    for (String port :
        List.of(
            "master.port",
            "master.port.grpc",
            "volume.port",
            "volume.port.grpc",
            "filer.port.grpc",
            "s3.port.grpc")) {
      command.add("-" + port + "=" + servers.port());
    }
    servers.start("s3", new ProcessBuilder(command));
    servers.awaitLog("s3", "Start Seaweed S3 API Server");
    // The first object creates the bucket.
    await("a volume")
        .atMost(Duration.ofMinutes(2))
        .ignoreExceptions()
        .untilAsserted(() -> put(BUCKET + "/first", new byte[] {1}));
  }

  /** Returns options that name this server and a fixed key, so a client looks nowhere else. */
  Map<String, String> options(String secret) {
    return Map.of(
        "s3.endpoint", "http://127.0.0.1:" + s3Port,
        "s3.path.style.access", "true",
        "s3.access-key", "pipeline",
        "s3.secret-key", secret,
        "fs.s3a.aws.credentials.provider", "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider");
  }

  void put(String url, byte[] content) throws Exception {
    send(request(url).PUT(HttpRequest.BodyPublishers.ofByteArray(content)));
  }

  byte[] get(String url) throws Exception {
    return send(request(url));
  }

  private HttpRequest.Builder request(String url) throws Exception {
    return HttpRequest.newBuilder(
        new URI("http", "127.0.0.1:" + filerPort, url.replace("s3://", "/buckets/"), null, null));
  }

  private byte[] send(HttpRequest.Builder request) throws Exception {
    HttpResponse<byte[]> response =
        http.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
    assertThat(response.statusCode()).as("%s", response).isBetween(200, 299);
    return response.body();
  }
}
