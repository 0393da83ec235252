import { useEffect, useState } from "react";
import { Link } from "react-router";

export function Component() {
  const [works, setWorks] = useState([]);
  const [page, setPage] = useState(0);
  const [hasMore, setHasMore] = useState(false);
  useEffect(() => {
    const headers = { "Content-Type": "application/json" };
    fetch("/api/zoeken", { method: "POST", headers, body: JSON.stringify({ page }) })
      .then((response) => response.json())
      .then((found) => {
        setWorks((before) => [...before, found.work]);
        setHasMore(found.hasMore);
      });
  }, [page]);
  return (
    <>
      {works.map(({ id, title }) => (
        <p key={id}>
          <Link to={`/werk/${id}`}>{title}</Link>
        </p>
      ))}
      {hasMore && <button onClick={() => setPage(page + 1)}>Meer resultaten</button>}
    </>
  );
}
