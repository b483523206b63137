package dev.footfall.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.footfall.FootfallException;
import dev.footfall.event.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.flink.core.fs.FSDataInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the lines of a plain or gzipped file. A line ends with LF, CRLF or CR. A long line is
 * truncated to one byte more than the record limit, so that memory stays bounded and the line can
 * still be recognized as too long.
 */
final class Lines implements AutoCloseable {
  private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";
  private static final int BUFFER_BYTES = 1 << 16;
  private static final int SAMPLE_LINES = 30;

  private final String name;
  private final FSDataInputStream stored;
  private final InputStream input;
  private final byte[] buffer = new byte[BUFFER_BYTES];
  private final Deque<Line> unread = new ArrayDeque<>();
  private int at;
  private int end;
  private boolean afterReturn;
  private long number;

  Lines(InputFile file) throws IOException {
    this.name = file.name();
    this.stored = file.path().open();
    try {
      boolean zipped = name.toLowerCase(Locale.ROOT).endsWith(".gz");
      this.input = zipped ? gunzip(stored) : stored;
    } catch (IOException e) {
      stored.close();
      throw e;
    }
  }

  @Nullable Line next() throws IOException {
    if (!unread.isEmpty()) {
      return unread.removeFirst();
    }
    String bytes = read();
    if (bytes == null) {
      return null;
    }
    if (++number == 1) {
      requireText(bytes);
    }
    // Files that were joined with cat have a byte order mark on later lines too.
    int skipped =
        bytes.startsWith(BYTE_ORDER_MARK) && bytes.length() <= Limits.RECORD_BYTES ? 3 : 0;
    return new Line(name, number, bytes.substring(skipped));
  }

  /**
   * Returns the next few lines without consuming them. Blank lines before the first are dropped.
   */
  List<Line> sample() throws IOException {
    List<Line> sample = new ArrayList<>();
    for (Line line = next(); line != null; line = next()) {
      if (!sample.isEmpty() || !line.blank()) {
        sample.add(line);
      }
      if (sample.size() == SAMPLE_LINES) {
        break;
      }
    }
    unread(sample);
    return sample;
  }

  /** Puts lines back, to be read next. */
  void unread(List<Line> lines) {
    for (int i = lines.size() - 1; i >= 0; i--) {
      unread.addFirst(lines.get(i));
    }
  }

  long bytesRead() throws IOException {
    return stored.getPos();
  }

  @Override
  public void close() throws IOException {
    input.close();
  }

  /**
   * Java's reader looks for another of several joined gzip files only if bytes are at hand, and
   * takes a failure there for the end. Neither holds for a remote file.
   */
  private InputStream gunzip(InputStream zipped) throws IOException {
    return new GZIPInputStream(
        new ProxyInputStream(zipped) {
          @Override
          public int available() {
            return 1;
          }

          @Override
          protected void handleIOException(IOException e) {
            throw new FootfallException("Cannot read " + name + ": " + e.getMessage(), e);
          }
        },
        BUFFER_BYTES);
  }

  private @Nullable String read() throws IOException {
    if (afterReturn && fill() && buffer[at] == '\n') {
      at++;
    }
    afterReturn = false;
    String line = null;
    while (fill()) {
      int start = at;
      while (at < end && buffer[at] != '\n' && buffer[at] != '\r') {
        at++;
      }
      int room = Limits.RECORD_BYTES + 1 - (line == null ? 0 : line.length());
      String part = new String(buffer, start, Math.min(at - start, room), ISO_8859_1);
      line = line == null ? part : line.concat(part);
      if (at < end) {
        afterReturn = buffer[at++] == '\r';
        break;
      }
    }
    return line;
  }

  private boolean fill() throws IOException {
    if (at == end) {
      at = 0;
      end = Math.max(0, input.read(buffer));
    }
    return at < end;
  }

  private void requireText(String first) {
    if (first.indexOf('\0') >= 0 || first.startsWith("\u00ff\u00fe")) {
      throw new FootfallException(
          name
              + " is not UTF-8 text: it may be UTF-16, a workbook or an archive. Save it as UTF-8"
              + " (\"CSV UTF-8\" in Excel); the name of a gzipped file must end in .gz.");
    }
  }
}
