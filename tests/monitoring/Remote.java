import java.lang.management.ManagementFactory;
import java.lang.management.RuntimeMXBean;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.rmi.server.RMISocketFactory;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** Is a client of its own JMX agent. As the system class loader it runs before the agent, and keeps RMI on loopback. */
public class Remote extends ClassLoader {
    public Remote(ClassLoader parent) throws Exception {
        super(parent);
        RMISocketFactory.setSocketFactory(new RMISocketFactory() {
            @Override
            public ServerSocket createServerSocket(int port) throws java.io.IOException {
                return new ServerSocket(port, 0, InetAddress.getLoopbackAddress());
            }

            @Override
            public java.net.Socket createSocket(String host, int port) throws java.io.IOException {
                return new java.net.Socket(InetAddress.getLoopbackAddress(), port);
            }
        });
    }

    public static void main(String[] args) throws Exception {
        long pid = ProcessHandle.current().pid();
        var self = com.sun.tools.attach.VirtualMachine.attach(Long.toString(pid));
        System.out.println("listens " + self.getAgentProperties().containsKey("com.sun.management.jmxremote.localConnectorAddress"));
        try (JMXConnector client = JMXConnectorFactory.connect(new JMXServiceURL(self.startLocalManagementAgent()))) {
            System.out.println("answers " + (ManagementFactory.getPlatformMXBean(client.getMBeanServerConnection(), RuntimeMXBean.class).getPid() == pid));
        }
    }
}
