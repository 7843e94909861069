package startup;

import harness.Check;
import harness.Kafka;
import harness.Node;
import harness.Scope;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import oracle.Reflect;
import org.apache.kafka.common.message.BrokerHeartbeatRequestData;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.image.MetadataImage;

/**
 * A Kafka server in the harness's own JVM, started as {@code kafka.Kafka} starts it. That takes a fraction of the time
 * of a new process, and its image can be read.
 */
public final class Embedded {
    private static final long SHUTDOWN_MS = 20_000;

    /** Threads inherit their group, which is how a call to exit finds its server. */
    private static final class Threads extends ThreadGroup {
        volatile Throwable fault;

        Threads() {
            super("kafka");
        }

        synchronized void fail(Throwable cause) {
            fault = fault == null ? cause : fault;
        }

        @Override
        public void uncaughtException(Thread thread, Throwable cause) {
            // A server that would have exited goes on to fail in other ways.
        }
    }

    private final Threads threads = new Threads();
    private final Thread starter;
    private volatile Object server;
    private volatile boolean started;
    private boolean stopped;

    private Embedded(Path config) {
        starter = new Thread(threads, () -> {
            try {
                Object settings = Reflect.call(Kafka.firstClass("kafka.server.KafkaConfig"), "fromProps", Utils.loadProps(config.toString()), false);
                server = create(settings);
                Reflect.call(server, "startup");
                started = true;
            } catch (Exception refusal) {
                threads.fail(refusal);
            }
        });
        starter.setDaemon(true);
    }

    private static Object create(Object settings) {
        Class<?> type = Kafka.firstClass("kafka.server.KafkaRaftServer");
        if (Kafka.atLeast("3.5")) {
            return Reflect.create(type, settings, Time.SYSTEM);
        }
        Object noThreadPrefix = Reflect.call(Kafka.firstClass("scala.Option"), "empty");
        return Reflect.create(type, settings, Time.SYSTEM, noThreadPrefix);
    }

    /** Starts it without waiting. It stops with the scope. */
    public static Embedded launch(Scope scope, Path config) {
        catchExits();
        Embedded kafka = new Embedded(config);
        scope.own((AutoCloseable) kafka::stop);
        kafka.starter.start();
        return kafka;
    }

    /** Starts a broker, or a controller that needs no other, and fails unless it works. */
    public static Embedded start(Scope scope, Node node) throws Exception {
        Embedded kafka = launch(scope, node.config());
        Check.that(node.isController() ? kafka.leadsOrExits() : kafka.startsOrExits(), "node " + node.id() + " exited: " + kafka.fault());
        return kafka;
    }

    /** Waits until it has started, or would have exited, and says which. */
    public boolean startsOrExits() throws InterruptedException {
        Check.eventually("Kafka to start or exit", () -> hasExited() || started);
        return !hasExited();
    }

    /** Waits until a sole voter has replayed its log and committed a record of its own, or would have exited. */
    public boolean leadsOrExits() throws InterruptedException {
        Check.eventually("Kafka to lead or exit", () -> hasExited() || isWriting());
        return !hasExited();
    }

    public boolean hasStarted() {
        return started;
    }

    public boolean hasExited() {
        return threads.fault != null;
    }

    /** Why it would have exited. */
    public String fault() {
        Throwable cause = threads.fault;
        while (cause != null && cause.getCause() != null) {
            cause = cause.getCause();
        }
        return String.valueOf(cause);
    }

    /** Whether it is the active controller, and its image holds a record of its own epoch. */
    public boolean isWriting() {
        if (!started) {
            return false;
        }
        return Reflect.call(controller(), "curClaimEpoch").equals(image().provenance().lastContainedEpoch()) && image().offset() >= 0;
    }

    /** Whether its Raft client takes no part in elections. */
    public boolean isObserver() {
        return (Boolean) Reflect.call(Reflect.field(Reflect.call(shared("raftManager"), "client"), "quorum").orElseThrow(), "isObserver");
    }

    /** The end of its metadata log, which its image may not have reached yet. */
    public long endOffset() {
        Object client = Reflect.call(shared("raftManager"), "client");
        if (Kafka.atLeast("3.6")) {
            return (Long) Reflect.call(client, "logEndOffset");
        }
        Object end = Reflect.call(Reflect.field(client, "log").orElseThrow(), "endOffset");
        return (Long) Reflect.field(end, "offset").orElseThrow();
    }

    /** What its loader has published. */
    public MetadataImage image() {
        Object loader = shared("loader");
        if (loader == null && !Kafka.atLeast("3.5")) {
            // A broker of 3.4 has no loader.
            return (MetadataImage) Reflect.call(Reflect.call(broker(), "metadataCache"), "currentImage");
        }
        return (MetadataImage) Reflect.field(loader, "image").orElseThrow();
    }

    /** Gives its controller the heartbeat of a broker that asks to stay fenced. */
    public void hearFromFenced(int broker) {
        BrokerHeartbeatRequestData heartbeat = new BrokerHeartbeatRequestData().setBrokerId(broker)
            .setBrokerEpoch(image().cluster().broker(broker).epoch()).setWantFence(true);
        Object context = Reflect.create(Kafka.firstClass("org.apache.kafka.controller.ControllerRequestContext"),
            new RequestHeaderData(), KafkaPrincipal.ANONYMOUS, OptionalLong.empty());
        ((CompletableFuture<?>) Reflect.call(controller(), "processBrokerHeartbeat", context, heartbeat)).join();
    }

    /** Has it write a snapshot, and returns the end offset. */
    public long snapshot() {
        MetadataImage image = image();
        Reflect.call(shared("snapshotEmitter"), "maybeEmit", image);
        return image.offset() + 1;
    }

    /** Ends a broker's heartbeats and closes its ports. To the cluster it is dead, and a later stop waits for no controller. */
    public void disconnect() {
        Reflect.call(Reflect.call(broker(), "lifecycleManager"), "close");
        Reflect.call(Reflect.call(broker(), "socketServer"), "stopProcessingRequests");
    }

    /** Has a broker delete what its retention settings allow, which it would otherwise do after 30 seconds. */
    public void applyRetention() throws ReflectiveOperationException {
        Object logs = Reflect.call(broker(), "logManager");
        Method sweep = logs.getClass().getDeclaredMethod("cleanupLogs");
        sweep.setAccessible(true);
        sweep.invoke(logs);
    }

    public void stop() throws InterruptedException {
        if (!stopped) {
            stopped = true;
            shutDown();
        }
    }

    /** Returns the thread that stops it. Its scope no longer waits for that. */
    public Thread stopInBackground() {
        boolean wasRunning = !stopped;
        stopped = true;
        Thread stopper = new Thread(() -> {
            try {
                if (wasRunning) {
                    shutDown();
                }
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
            }
        });
        stopper.start();
        return stopper;
    }

    private void shutDown() throws InterruptedException {
        starter.interrupt();
        starter.join(SHUTDOWN_MS);
        if (server != null) {
            // One that should have exited may never finish shutting down.
            Thread stopper = new Thread(threads, () -> Reflect.call(server, "shutdown"));
            stopper.setDaemon(true);
            stopper.start();
            stopper.join(hasExited() ? SHUTDOWN_MS : Check.PATIENCE.toMillis());
        }
    }

    private static void catchExits() {
        Class<?> exit = Kafka.firstClass("org.apache.kafka.common.utils.internals.Exit", "org.apache.kafka.common.utils.Exit");
        Class<?> procedure = Kafka.firstClass(exit.getName() + "$Procedure");
        Object recordExit = Proxy.newProxyInstance(exit.getClassLoader(), new Class<?>[] {procedure}, (proxy, method, arguments) -> {
            IllegalStateException exited = new IllegalStateException("Kafka exits with status " + arguments[0]);
            if (Thread.currentThread().getThreadGroup() instanceof Threads server) {
                server.fail(exited);
            }
            throw exited;
        });
        Reflect.call(exit, "setExitProcedure", recordExit);
        Reflect.call(exit, "setHaltProcedure", recordExit);
    }

    private Object controller() {
        return Reflect.call(Reflect.call(Reflect.field(server, "controller").orElseThrow(), "get"), "controller");
    }

    private Object broker() {
        return Reflect.call(Reflect.field(server, "broker").orElseThrow(), "get");
    }

    private Object shared(String name) {
        return Reflect.call(Reflect.field(server, "sharedServer").orElseThrow(), name);
    }
}
