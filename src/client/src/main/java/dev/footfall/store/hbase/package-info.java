@NullMarked
package dev.footfall.store.hbase;

import org.jspecify.annotations.NullMarked;
