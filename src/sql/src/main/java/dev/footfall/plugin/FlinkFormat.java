package dev.footfall.plugin;

import dev.footfall.UnavailableException;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Reason;
import dev.footfall.format.tree.Coercion;
import dev.footfall.format.tree.RecordShape;
import dev.footfall.format.tree.TreeCodec;
import dev.footfall.format.tree.Trees;
import dev.footfall.schema.EventTable;
import dev.footfall.sql.FlinkTypes;
import dev.footfall.sql.FlinkValues;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.HttpRetryException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.UnresolvedAddressException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.jspecify.annotations.Nullable;

/** Reads and writes trees with a Flink format. */
final class FlinkFormat implements TreeCodec {
  private static final List<Class<?>> OUTAGES =
      List.of(
          SocketException.class,
          UnknownHostException.class,
          UnresolvedAddressException.class,
          SSLException.class,
          HttpRetryException.class,
          ClosedChannelException.class,
          InterruptedIOException.class,
          InterruptedException.class,
          UnavailableException.class);

  /** How the JDK's URL connections report a server that is failing, busy or refuses the login. */
  private static final Pattern HTTP_OUTAGE =
      Pattern.compile("Server returned HTTP response code: (5\\d\\d|40[1378]|429)");

  private final FormatFactories factories;
  private final String name;
  private final ValueType shape;
  private final Coercion coercion;
  private final DataStructureConverter<Object, Object> rows;
  private final DeserializationSchema<RowData> deserializer;
  private @Nullable SerializationSchema<RowData> serializer;

  FlinkFormat(FormatFactories factories, EventTable table) {
    this.factories = factories;
    name = table.formatName();
    shape = RecordShape.of(table);
    coercion = new Coercion(table.zone());
    rows = DataStructureConverters.getConverter(FlinkTypes.toFlink(shape));
    rows.open(factories.userCode());
    deserializer = factories.deserializer(FlinkTypes.toFlink(shape).notNull());
  }

  @Override
  public Map<String, @Nullable Object> read(byte[] value) {
    List<RowData> read = new ArrayList<>(1);
    try {
      deserializer.deserialize(value, new ListCollector<>(read));
    } catch (Exception | LinkageError | OutOfMemoryError | StackOverflowError e) {
      // A format may believe a damaged length. The job would fail on that record at every restart.
      throw failure(e, "read");
    }
    if (read.size() != 1) {
      throw new BadRecord(
          Reason.MALFORMED,
          "the format '%s' reads %s rows from the record, and an event is one"
              .formatted(name, read.size()));
    }
    Object row = FlinkValues.fromFlink(shape, rows.toExternal(read.get(0)));
    return Coercion.object(Objects.requireNonNull(Trees.of(shape, row)));
  }

  @Override
  public byte[] write(Map<String, @Nullable Object> fields) {
    if (serializer == null) {
      serializer = factories.serializer(FlinkTypes.toFlink(shape).notNull());
    }
    Object row = FlinkValues.toFlink(shape, coercion.value(shape, fields));
    try {
      return serializer.serialize((RowData) rows.toInternal(Objects.requireNonNull(row)));
    } catch (RuntimeException | LinkageError e) {
      throw failure(e, "write");
    }
  }

  /** Tells the failures that any record would meet from those of this record. */
  private RuntimeException failure(Throwable failure, String verb) {
    for (Throwable cause : ExceptionUtils.getThrowableList(failure)) {
      if (cause instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      if (isOutage(cause)) {
        return new UnavailableException(
            "The format '%s' cannot reach a server: %s.".formatted(name, cause), failure);
      } else if (cause instanceof LinkageError) {
        return factories.unusable(cause);
      }
    }
    return new BadRecord(
        Reason.MALFORMED,
        "the format '%s' cannot %s the record: %s"
            .formatted(name, verb, ExceptionUtils.getRootCauseMessage(failure)));
  }

  /** Each client library has a class of its own for a timeout. */
  static boolean isOutage(Throwable cause) {
    return OUTAGES.stream().anyMatch(kind -> kind.isInstance(cause))
        || cause.getClass().getName().endsWith("TimeoutException")
        || (cause instanceof IOException
            && HTTP_OUTAGE.matcher(String.valueOf(cause.getMessage())).lookingAt());
  }
}
