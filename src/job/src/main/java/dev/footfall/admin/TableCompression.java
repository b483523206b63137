package dev.footfall.admin;

import dev.footfall.FootfallException;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.HBaseCalls;
import dev.footfall.store.hbase.StoreSettings;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.hbase.ClusterMetrics;
import org.apache.hadoop.hbase.client.AsyncAdmin;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.io.compress.Compression.Algorithm;

/**
 * Chooses the compression of new tables.
 *
 * <p>Before Hadoop 3.3.1, SNAPPY needs a native library on each host. No call says whether the
 * region servers have it, and a trial is not safe: if the master accepts a table that they cannot
 * open, it tries to assign the regions for ever, and the table cannot be dropped. So SNAPPY is
 * chosen only where there is evidence that it works. GZ needs only the JDK.
 */
final class TableCompression {
  /** The releases of HBase that come with Hadoop 3.3.1 or later. */
  private static final Pattern BUNDLES_SNAPPY =
      Pattern.compile("2\\.(5\\.(1[1-9]|[2-9]\\d)|([6-9]|\\d\\d)\\.\\d+)-hadoop3|[3-9]\\..*");

  private final AsyncAdmin admin;
  private final HBaseCalls calls;
  private final Optional<Algorithm> configured;

  TableCompression(Store store) {
    admin = store.connection().getAdmin();
    calls = store.calls();
    configured = store.settings().get(StoreSettings.COMPRESSION);
  }

  boolean isAutomatic() {
    return configured.isEmpty();
  }

  Algorithm choose() {
    return configured.orElseGet(
        () -> releaseBundlesSnappy() || servesSnappyTable() ? Algorithm.SNAPPY : Algorithm.GZ);
  }

  /**
   * Returns the codec to try after the master has refused one. Throws if the user asked for that
   * codec, or there is no other.
   */
  Algorithm insteadOf(Algorithm refused, FootfallException refusal) {
    if (isAutomatic() && refused != Algorithm.GZ) {
      return Algorithm.GZ;
    }
    throw new FootfallException(
        "HBase cannot compress tables with %s. Install that codec on the master and every region server, or change %s."
            .formatted(refused, StoreSettings.COMPRESSION.key()),
        refusal);
  }

  /**
   * Whether a table was refused because the master cannot load its codec. Only the message says so.
   * It names the codec, or else the native call that failed.
   */
  static boolean isRefusal(Algorithm codec, FootfallException failure) {
    String name = codec.getName();
    Pattern mention =
        Pattern.compile(
            "compression algorithm '%1$s'|native %1$s|supports%1$s|%1$s(codec|compressor|error)|compressiontest\\."
                .formatted(name));
    return HBaseCalls.permanent(failure)
        && mention.matcher(ExceptionUtils.getStackTrace(failure).toLowerCase(Locale.ROOT)).find();
  }

  static boolean bundlesSnappy(String hbaseVersion) {
    return BUNDLES_SNAPPY.matcher(hbaseVersion).matches();
  }

  private boolean releaseBundlesSnappy() {
    return ask(admin.getClusterMetrics(EnumSet.of(ClusterMetrics.Option.HBASE_VERSION)))
        .map(ClusterMetrics::getHBaseVersion)
        .filter(TableCompression::bundlesSnappy)
        .isPresent();
  }

  /** A new table becomes enabled only when region servers have opened all its regions. */
  boolean servesSnappyTable() {
    return ask(admin.listTableDescriptors()).orElse(List.of()).stream()
        .filter(TableCompression::usesSnappy)
        .anyMatch(table -> ask(admin.isTableEnabled(table.getTableName())).orElse(false));
  }

  private static boolean usesSnappy(TableDescriptor table) {
    return Stream.of(table.getColumnFamilies())
        .anyMatch(family -> family.getCompressionType() == Algorithm.SNAPPY);
  }

  /** Returns nothing if HBase refuses to answer, as it does for a table that was just dropped. */
  private <T> Optional<T> ask(CompletableFuture<T> call) {
    try {
      return Optional.of(calls.await(call, "choose the tables' compression"));
    } catch (FootfallException e) {
      if (HBaseCalls.permanent(e)) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
