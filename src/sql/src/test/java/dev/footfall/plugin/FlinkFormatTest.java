package dev.footfall.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.http.HttpTimeoutException;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

class FlinkFormatTest {
  private static final String STATUS =
      "Server returned HTTP response code: %s for URL: http://127.0.0.1/";

  @Test
  void anOutageIsNotTheRecordsFault() {
    assertThat(
            List.of(
                new HttpTimeoutException("request timed out"),
                new TimeoutException(),
                new InterruptedIOException(),
                new ConnectException("the plug-in says so"),
                new IOException(STATUS.formatted(503)),
                new IOException(STATUS.formatted(429))))
        .allMatch(FlinkFormat::isOutage);
  }

  @Test
  void aRecordCannotMakeTheJobWait() {
    assertThat(
            List.of(
                new EOFException(),
                new IOException(STATUS.formatted(400)),
                new IOException("Cannot parse: " + STATUS.formatted(503))))
        .noneMatch(FlinkFormat::isOutage);
  }
}
