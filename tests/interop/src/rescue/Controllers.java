package rescue;

import harness.Cluster;
import harness.Node;
import org.apache.kafka.clients.admin.Admin;

/** Controllers that start on a log from elsewhere. */
public final class Controllers {
    private Controllers() { }

    /** A client that asks too early learns only the addresses in the copied log, and never finds its way back. */
    public static Admin startAndConnect(Cluster cluster, Node controller) throws Exception {
        controller.start().awaitLog("Our registration has been persisted");
        return cluster.controllerAdmin();
    }
}
