import { createRoot } from "react-dom/client";
import { createBrowserRouter, Link, Outlet, RouterProvider, useLoaderData } from "react-router";

const api = (path) => fetch(`/api/${path}`).then((response) => response.json());

function Layout() {
  return (
    <>
      <nav>
        <Link to="/">Museum</Link> <Link to="/zoeken">Zoeken</Link>
      </nav>
      <Outlet />
    </>
  );
}

function Works() {
  return useLoaderData().map(({ id, title }) => (
    <p key={id}>
      <Link to={`/werk/${id}`}>{title}</Link>
    </p>
  ));
}

function Work() {
  const { id, title, story } = useLoaderData();
  return (
    <article>
      <h1>{title}</h1>
      <img src={`/beeld/${id}.png`} />
      <p>{story}</p>
    </article>
  );
}

const children = [
  { index: true, Component: Works, loader: () => api("werken") },
  { path: "werk/:id", Component: Work, loader: ({ params }) => api(`werken/${params.id}`) },
  { path: "zoeken", lazy: () => import("./search.jsx") },
];
const router = createBrowserRouter([{ Component: Layout, children }]);
createRoot(document.getElementById("app")).render(<RouterProvider router={router} />);
