/**
 * What the code for every table shares: the HBase connection, waiting for calls, and the encoding
 * of row keys and cells.
 *
 * <p>The bytes of keys and cells are a stored format. Waits go through {@link
 * dev.footfall.store.hbase.HBaseCalls}, which gives them a timeout and turns a failure into a
 * message for the user.
 */
@NullMarked
package dev.footfall.store.hbase;

import org.jspecify.annotations.NullMarked;
